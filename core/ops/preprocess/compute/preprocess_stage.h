#pragma once

#include <functional>

#include "core/ops/preprocess/compute/preprocessor.h"
#include "core/pipeline/forward_stage.h"

namespace phaselens {

// Preprocesses every frame of a range, or each frame that its clips sample, once.
class PreprocessStage final : public ForwardStage {
 public:
  // Gets each frame's tensor on the driving thread. Without one, tensors stay on the device.
  using Sink = std::function<void(int frame, std::span<const float> tensor)>;

  // Throws Error if the settings do not suit the picture.
  PreprocessStage(const Settings& settings, Size picture, FrameRange frames, Sink sink = {});

  bool skips(int frame) const override;
  bool overlaps_steps() const override { return true; }
  void end_run() noexcept override { preprocessor_.reset(); }

 private:
  void begin(Backend& backend, Size /*picture*/) override {
    preprocessor_ = backend.make<Preprocessor>(job_);
  }
  void launch_frame(const Frame& frame) override { preprocessor_->launch(frame); }
  void collect_frame(const Frame& frame) override;

  PreprocessJob job_;
  std::vector<int> sampled_;  // sorted; empty for every frame
  Sink sink_;
  std::unique_ptr<Preprocessor> preprocessor_;
};

}  // namespace phaselens
