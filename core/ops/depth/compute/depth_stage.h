#pragma once

#include <atomic>
#include <functional>

#include "core/ops/depth/compute/depth_completer.h"
#include "core/pipeline/forward_stage.h"

namespace phaselens {

// Completes the depth of every frame of a range. Both callbacks come on the driving thread.
class DepthStage final : public ForwardStage {
 public:
  // Gives what DepthCompleter::launch takes. It must last until the frame has been collected.
  using Supply = std::function<SparseDepth(const Frame&)>;
  using Sink = std::function<void(const Frame&, const DenseDepth&)>;

  DepthStage(const DepthJob& job, FrameRange frames, Supply supply, Sink sink = {})
      : ForwardStage(frames), job_(job), supply_(std::move(supply)), sink_(std::move(sink)) {}

  bool uses_planes() const override { return job_.method == DepthMethod::guided; }
  bool takes_any_size() const override { return true; }
  bool overlaps_steps() const override { return true; }
  // Before the run.
  void read_confidence() { job_.reads_confidence = true; }
  HandedDepth hand_on() { return completer_->hand_on(handoff()); }
  // For the thread that reads ahead. That starts before the device is known, and packs until it is.
  bool takes_packed_samples() const { return takes_packed_samples_; }
  void end_run() noexcept override { completer_.reset(); }

 private:
  void begin(Backend& backend, Size /*picture*/) override {
    completer_ = backend.make<DepthCompleter>(job_);
    takes_packed_samples_ = backend.info().has_queues();
  }
  void launch_frame(const Frame& frame) override { completer_->launch(frame, supply_(frame)); }
  void collect_frame(const Frame& frame) override {
    if (sink_) sink_(frame, completer_->result());
  }

  DepthJob job_;
  Supply supply_;
  Sink sink_;
  std::unique_ptr<DepthCompleter> completer_;
  std::atomic<bool> takes_packed_samples_ = true;
};

}  // namespace phaselens
