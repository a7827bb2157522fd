#pragma once

#include <deque>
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
    // Whether an input is still of use to the sink after the next one has been asked for.
    bool outlasts_next = true;
    std::function<void(Backend&)> begin = {};
  };
  // On the driving thread.
  using Sink = std::function<void(int frame, const FilterInput&, const FilterResult&)>;

  FilterStage(FilterJob job, FrameRange frames, Feed feed, Sink sink)
      : ForwardStage(frames), job_(std::move(job)), feed_(std::move(feed)), sink_(std::move(sink)) {}

  bool uses_planes() const override { return feed_.uses_planes; }
  bool takes_any_size() const override { return feed_.takes_any_size; }
  bool overlaps_steps() const override { return !job_.is_table_on_host && feed_.outlasts_next; }
  bool makes_picture() const override { return !readers().empty(); }
  std::optional<Frame> picture(const Frame& launched) override;
  void end_run() noexcept override;

 private:
  void begin(Backend& backend, Size /*picture*/) override {
    if (feed_.begin) feed_.begin(backend);
    filter_ = backend.make<PictureFilter>(job_);
  }
  void restart() override { last_input_.reset(); }
  void launch_frame(const Frame& frame) override;
  void collect_frame(const Frame& frame) override;

  FilterJob job_;
  Feed feed_;
  Sink sink_;
  std::unique_ptr<PictureFilter> filter_;
  std::optional<FilterInput> last_input_;  // for the next guide to be compared with
  std::deque<FilterInput> in_flight_;
};

}  // namespace phaselens
