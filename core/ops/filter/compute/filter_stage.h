#pragma once

#include <functional>

#include "core/ops/filter/compute/picture_filter.h"
#include "core/pipeline/forward_stage.h"

namespace phaselens {

// Filters each frame of a range.
class FilterStage final : public ForwardStage {
 public:
  // Where a frame's guide and values come from.
  struct Feed {
    std::function<FilterInput(const Frame&)> input_for;
    // Whether it may hand over a frame's YUV planes.
    bool uses_planes = true;
    bool takes_any_size = false;
  };
  // On the driving thread.
  using Sink = std::function<void(int frame, const FilterInput&, const FilterResult&)>;

  FilterStage(FilterJob job, FrameRange frames, Feed feed, Sink sink)
      : ForwardStage(frames), job_(std::move(job)), feed_(std::move(feed)), sink_(std::move(sink)) {}

  bool uses_planes() const override { return feed_.uses_planes; }
  bool takes_any_size() const override { return feed_.takes_any_size; }
  void end_run() noexcept override;

 private:
  void begin(Backend& backend, Size /*picture*/) override { filter_ = backend.make_filter(job_); }
  void launch_frame(const Frame& frame) override;
  void collect_frame(const Frame& frame) override { sink_(frame.index, *input_, filter_->result()); }

  FilterJob job_;
  Feed feed_;
  Sink sink_;
  std::unique_ptr<PictureFilter> filter_;
  std::optional<FilterInput> input_;  // kept, for the next guide to be compared with
};

}  // namespace phaselens
