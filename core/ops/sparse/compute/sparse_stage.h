#pragma once

#include <functional>

#include "core/ops/sparse/compute/sparse_convolver.h"
#include "core/pipeline/forward_stage.h"

namespace phaselens {

// Convolves every frame of a range.
class SparseStage final : public ForwardStage {
 public:
  // All are called on the driving thread.
  struct Links {
    // Unless the job is dense or finds motion. The levels must last until the next call.
    std::function<MaskLevels(int frame)> mask_at = {};
    // Motion on the range's first frame is measured from the frame before it. That comes from here, or else
    // through the pipeline as a step of its own if `leads_in`. With neither, nothing moves on the first
    // frame.
    std::function<Frame()> frame_before = {};
    bool leads_in = false;
    // Every frame carries a tensor or RGB, so that only motion needs the planes.
    bool has_exact_input = false;
    std::function<void(int frame, const SparseResult&)> sink = {};
    // Comes before mask_at, for a mask that is made from the picture.
    std::function<void(const Frame&)> look_at = {};
    std::function<void(Backend&)> begin = {};
  };

  SparseStage(SparseJob job, FrameRange frames, Links links);

  const SparseJob& job() const { return job_; }

  bool uses_planes() const override { return job_.finds_motion() || !links_.has_exact_input; }
  // The lists and masks of one frame are kept only once.
  bool overlaps_steps() const override {
    return !job_.syncs_on_host && job_.read_back != SparseReadBack::everything;
  }
  void set_frames(FrameRange frames) override;
  void end_run() noexcept override { convolver_.reset(); }

 private:
  void begin(Backend& backend, Size picture) override;
  void restart() override;
  void launch_frame(const Frame& frame) override;
  void collect_frame(const Frame& frame) override;

  SparseJob job_;
  int first_frame_ = 0;
  Links links_;
  std::unique_ptr<SparseConvolver> convolver_;
};

}  // namespace phaselens
