#pragma once

#include "core/profile/attribution.h"

namespace phaselens {

// Tells the steps of a backward pass, which begins where a repeat's frames stop counting up.
class PassFinder {
 public:
  // Another profiler's trace has no passes.
  explicit PassFinder(Origin origin) : has_passes_(origin == Origin::phaselens) {}

  // Takes every step of a run, in order.
  bool is_backward(const Step& step);

 private:
  bool has_passes_;
  Step last_{.run = -1};
  bool is_backward_ = false;
};

// Whole frames, in the order of their first steps. Each is the sum of the steps that one repeat spent on it,
// and is warm only if its first step is.
std::vector<StepTiming> sum_into_frames(std::span<const StepTiming> steps, Origin origin);

}  // namespace phaselens
