#pragma once

#include "core/profile/span.h"

namespace phaselens::test {

// What a frame asks of a device, whatever its speed.
struct FrameCounts {
  double kernel_bytes = 0;  // as launches declare them, with fills
  double uploaded = 0;
  double downloaded = 0;
  double launches = 0;
  double launches_without_bytes = 0;
  double host_waits = 0;
};

// Means over the steps that are not warm-ups. Throws if there are none.
FrameCounts count_per_warm_frame(const Profile& profile);

}  // namespace phaselens::test
