#pragma once

#include "core/profile/span.h"

namespace phaselens {

// The calls of one kernel or copy in a profile's warm steps.
struct KernelTime {
  Label name;
  bool is_kernel = true;
  int calls = 0;
  double median_ms = 0;
  double median_bytes = 0;  // what a kernel must read and write; 0 if it does not say, and for a copy
};

// In the order of their names.
std::vector<KernelTime> warm_kernel_times(const Profile& profile);

// What a device was measured to be capable of.
struct DeviceLimits {
  double bytes_per_second = 0;  // of a kernel that only copies, reads and writes together
  double launch_ms = 0;         // of an empty kernel, by the device's events

  bool is_measured() const { return bytes_per_second > 0; }
  // The time of moving the bytes, or of an empty kernel if that is longer.
  double floor_ms(double bytes) const;
};

}  // namespace phaselens
