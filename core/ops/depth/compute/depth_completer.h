#pragma once

#include <memory>

#include "core/base/frame.h"
#include "core/base/thread_pool.h"
#include "core/profile/recorder.h"

namespace phaselens {

enum class DepthMethod : std::uint8_t { fast, guided };

struct DepthJob {
  DepthMethod method = DepthMethod::guided;
  int propagation_steps = 0;
  float edge_weight = 1;
  // What nobody reads stays on the device.
  bool reads_depth = true;
  bool reads_confidence = true;
};

// What the job does not read may be empty.
struct DenseDepth {
  ImageView<const float> metres;
  ImageView<const float> confidence;  // from 0 to 1
};

// Makes sparse depth dense. It allocates only for a frame that is larger than all before.
class DepthCompleter {
 public:
  virtual ~DepthCompleter() = default;

  // `sparse` has the frame's size and at least one sample. It holds metres, and 0 where there is none.
  virtual void launch(const Frame& frame, const Image<float>& sparse) = 0;

  // Valid once the backend has finished the step.
  virtual DenseDepth result() const = 0;
};

std::unique_ptr<DepthCompleter> make_cpu_depth_completer(const DepthJob& job, ThreadPool& pool,
                                                         Recorder& recorder);

}  // namespace phaselens
