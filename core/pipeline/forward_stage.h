#pragma once

#include <functional>

#include "core/pipeline/stage.h"

namespace phaselens {

// A stage that takes each frame of a range once, going forwards. It joins a backward pass only to feed a
// later stage, and then collects nothing.
class ForwardStage : public Stage {
 public:
  using Reader = std::function<void(const Frame& frame, const Lane& lane, int step)>;

  explicit ForwardStage(FrameRange frames) : frames_(frames) {}

  void set_frames(FrameRange frames) override { frames_ = frames; }

  void read_ahead_with(Reader reader) { reader_ = std::move(reader); }
  void read_ahead(const Frame& frame, const Lane& lane, int step) final {
    if (reader_ && frames_.contains(frame.index)) reader_(frame, lane, step);
  }

  FrameRange needs(Direction direction) const final {
    return direction == Direction::forward ? frames_ : FrameRange{};
  }
  void begin_run(Backend& backend, Size picture) final { begin(backend, picture); }
  void begin_pass(Backend& /*backend*/, const Pass& pass, Size /*picture*/) final {
    is_forward_ = pass.direction == Direction::forward;
    is_active_ = is_forward_ || std::ranges::any_of(readers(), [&](const Stage* reader) {
                   return reader->needs(pass.direction).count() > 0;
                 });
    if (is_active_) restart();
  }
  bool uses_color() const final { return is_active_ && uses_planes(); }
  void launch(const Frame& frame, int /*step*/) final {
    if (works_on(frame.index)) launch_frame(frame);
  }
  void collect(const Frame& frame, int /*step*/) final {
    if (is_forward_ && works_on(frame.index)) collect_frame(frame);
  }

 protected:
  bool works_on(int frame) const { return is_active_ && frames_.contains(frame) && !skips(frame); }
  bool collects() const { return is_forward_; }

 private:
  // Once, before the first pass.
  virtual void begin(Backend& backend, Size picture) = 0;
  // Before each pass that it works in: the place to forget the frames of the last.
  virtual void restart() {}
  virtual void launch_frame(const Frame& frame) = 0;
  virtual void collect_frame(const Frame& frame) = 0;

  FrameRange frames_;
  Reader reader_;
  bool is_active_ = false;
  bool is_forward_ = true;
};

}  // namespace phaselens
