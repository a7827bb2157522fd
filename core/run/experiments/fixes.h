#pragma once

#include "core/profile/summary.h"
#include "core/run/setup.h"

namespace phaselens {

// A cure that is a setting, and so can be tried.
struct Fix {
  std::string finding;  // the id of what it is for
  std::string title;    // "Decode ahead"
  std::string flags;    // "--prefetch 4"; empty if nothing is to be set
  Setup after;
  // For a cost that is paid once for each opening of the device, and that only whole runs show.
  bool starts_cold = false;
  bool stays_cold = false;
};

// For the findings in their order, and then on other devices.
std::vector<Fix> find_fixes(const Summary& summary, const Setup& setup, std::span<const DeviceInfo> devices,
                            const Registry& registry);

}  // namespace phaselens
