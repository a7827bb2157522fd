#pragma once

#include <cstdint>
#include <string>

namespace phaselens {

// What an NVIDIA card's clocks did during a run, from samples taken through NVML.
struct CardClocks {
  int samples = 0;  // 0 where they were not seen
  int lowest_sm_mhz = 0;
  int highest_sm_mhz = 0;
  int sm_limit_mhz = 0;  // the most that the card can do
  int memory_mhz = 0;    // the highest seen
  int power_throttled_samples = 0;
  int heat_throttled_samples = 0;
  int throttled_samples = 0;  // for any reason

  bool operator==(const CardClocks&) const = default;
};

// "SM 1410 to 1980 of 1980 MHz, memory 2619 MHz; throttled in 3 of 10 samples (power)".
std::string describe_clocks(const CardClocks& clocks);

}  // namespace phaselens
