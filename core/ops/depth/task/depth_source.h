#pragma once

#include "core/ops/depth/compute/depth_completer.h"
#include "core/run/operator.h"

namespace phaselens {

// A task that gives "depth". A later stage may refine that, and have its own result scored, shown and written
// as the depth is.
class DepthSource : public StageTask {
 public:
  // Before the run, with the later stage's context.
  virtual void expect_refined(const TaskContext& later) = 0;
  // Whether such a stage must bring its result to the host.
  virtual bool needs_refined(const TaskContext& later) const = 0;
  // Of the frame just launched.
  virtual HandedDepth hand_on(const Frame& frame) = 0;
  // For the frame that it has just collected.
  virtual void take_refined(ImageView<const float> metres) = 0;
  virtual StageReport finish_refined(FrameRange frames_done) = 0;
};

}  // namespace phaselens
