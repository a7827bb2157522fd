#pragma once

#include <algorithm>
#include <span>

#include "core/base/frame_source.h"
#include "core/pipeline/backend.h"

namespace phaselens {

enum class Direction : std::uint8_t { forward, backward };

// One sweep over a range of frames.
struct Pass {
  FrameRange frames;
  Direction direction = Direction::forward;
  // The frames that it stops at, in rising order; empty for all.
  std::vector<int> picked = {};

  int steps() const { return picked.empty() ? frames.count() : static_cast<int>(picked.size()); }

  int frame_at(int step) const {
    const int rank = from_start(step);
    return picked.empty() ? frames.begin + rank : picked[rank];
  }

  // For a frame that it skips, the step of the picked frame below.
  int step_of(int frame) const {
    const auto below = static_cast<int>(std::ranges::upper_bound(picked, frame) - picked.begin()) - 1;
    return from_start(picked.empty() ? frame - frames.begin : std::max(below, 0));
  }

  int from_start(int rank) const { return direction == Direction::forward ? rank : steps() - 1 - rank; }
};

// One operator's part in a run. Stages share each frame's decode and upload.
class Stage {
 public:
  virtual ~Stage() = default;

  // What other profilers see its work as.
  void set_name(Label name) { name_ = name; }
  Label name() const { return name_; }

  // Has it read an earlier stage's result in place of the source.
  void read_from(Stage& earlier, Handoff handoff) {
    input_ = &earlier;
    earlier.readers_.push_back(this);
    earlier.handoff_ = handoff;
  }
  const Stage* input() const { return input_; }

  // Narrows it to some of its frames for the passes to come, as when a preview moves on.
  virtual void set_frames(FrameRange /*frames*/) {}
  // The frames it needs in a direction; empty for none. A pass covers at least these.
  virtual FrameRange needs(Direction direction) const = 0;
  // Whether it can do without one of those frames. What every stage skips is not delivered.
  virtual bool skips(int /*frame*/) const { return false; }

  // Whether it can launch a frame before the last one is collected.
  virtual bool overlaps_steps() const { return false; }

  // Called on the decoder's thread, if there is one, for each frame of a forward pass: the place to read
  // files that go with the frame. `step` counts within the run.
  virtual void read_ahead(const Frame& /*frame*/, const Lane& /*lane*/, int /*step*/) {}

  // Makes its operators, which then serve every pass and repeat until end_run.
  virtual void begin_run(Backend& /*backend*/, Size /*picture*/) {}
  virtual void begin_pass(Backend& backend, const Pass& pass, Size picture) = 0;
  // Asked after begin_pass.
  virtual bool uses_color() const = 0;
  // If no stage reads the YUV planes on the device, they are not uploaded.
  virtual bool uses_planes() const { return true; }
  // Whether frames may differ in size from the one given to begin_pass.
  virtual bool takes_any_size() const { return false; }
  // Starts the work on a frame, which is its input's picture if that makes one. `step` counts within the
  // pass.
  virtual void launch(const Frame& frame, int step) = 0;
  // Whether its readers get a picture from it, and not the source's.
  virtual bool makes_picture() const { return false; }
  // That picture, of the frame just launched; nothing if it sat that frame out.
  virtual std::optional<Frame> picture(const Frame& /*launched*/) { return std::nullopt; }
  // Takes the results, once the backend has finished the step. The frame is the source's.
  virtual void collect(const Frame& frame, int step) = 0;
  // Lets go of all that the backend gave it. Called however the run ends.
  virtual void end_run() noexcept {}

 protected:
  const std::vector<const Stage*>& readers() const { return readers_; }
  Handoff handoff() const { return handoff_; }

 private:
  Label name_ = "stage";
  const Stage* input_ = nullptr;
  std::vector<const Stage*> readers_;
  Handoff handoff_ = Handoff::device;
};

}  // namespace phaselens
