#pragma once

#include <memory>
#include <span>

#include "core/base/thread_pool.h"
#include "core/ops/preprocess/compute/preprocess_settings.h"
#include "core/profile/recorder.h"

namespace phaselens {

struct PreprocessJob {
  PreprocessPlan plan{};
  bool is_fused = true;
  // Otherwise a device keeps the tensor to itself, as it would for a network.
  bool is_read_back = true;

  std::string_view method_name() const { return is_fused ? "fused" : "steps"; }
};

// Whether its planes have rounded its colours, so that its own pixels are read in their place.
inline bool has_exact_rgb(const Frame& frame) { return !frame.rgb.empty() && !frame.is_grey; }

// Turns frames into a network's input. It allocates only when it is made, and for its first frame.
class Preprocessor {
 public:
  static constexpr std::string_view kOperator = "preprocess";
  using Job = PreprocessJob;

  virtual ~Preprocessor() = default;

  virtual void launch(const Frame& frame) = 0;

  // The crops one after another, of the step that the backend finished last.
  virtual std::span<const float> tensor() const = 0;
  // Where a device keeps them. Only on CUDA is this an address, for other work in the same stream.
  virtual const void* device_tensor() const { return nullptr; }
};

std::unique_ptr<Preprocessor> make_cpu_preprocessor(const PreprocessJob& job, ThreadPool& pool,
                                                    Recorder& recorder);

}  // namespace phaselens
