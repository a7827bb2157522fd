#pragma once

#include <memory>

#include "core/base/frame.h"
#include "core/base/thread_pool.h"
#include "core/ops/depth/compute/packed_samples.h"
#include "core/pipeline/pipeline_params.h"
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

  std::string_view method_name() const { return method == DepthMethod::fast ? "fast" : "guided"; }
};

// A map of the frame's size with at least one sample. It holds metres, and 0 where there is none.
struct SparseDepth {
  // NOLINTNEXTLINE(google-explicit-constructor): a map alone will do
  SparseDepth(const Image<float>& map, const PackedSamples* same_packed = nullptr)
      : metres(map), packed(same_packed) {}

  const Image<float>& metres;
  // For a device with queues, which otherwise has it packed on the driving thread.
  const PackedSamples* packed;
};

// What the job does not read may be empty.
struct DenseDepth {
  ImageView<const float> metres;
  ImageView<const float> confidence;  // from 0 to 1
};

// Packed metres for a later stage: on the host, or else on the device.
struct HandedDepth {
  const float* on_host = nullptr;
  void* on_device = nullptr;
};

// Makes sparse depth dense. It allocates only for a frame that is larger than all before.
class DepthCompleter {
 public:
  static constexpr std::string_view kOperator = "depth";
  using Job = DepthJob;

  virtual ~DepthCompleter() = default;

  virtual void launch(const Frame& frame, SparseDepth sparse) = 0;

  // The depth just launched, until the next launch.
  virtual HandedDepth hand_on(Handoff handoff) = 0;

  // Of the step that the backend finished last.
  virtual DenseDepth result() const = 0;
};

std::unique_ptr<DepthCompleter> make_cpu_depth_completer(const DepthJob& job, ThreadPool& pool,
                                                         Recorder& recorder);

}  // namespace phaselens
