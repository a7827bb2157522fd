#include "core/profile/card_clocks.h"

#include <fmt/core.h>

#include <vector>

#include "core/base/text.h"

namespace phaselens {

std::string describe_clocks(const CardClocks& clocks) {
  const std::string speeds = fmt::format("SM {} to {} of {} MHz, memory {} MHz", clocks.lowest_sm_mhz,
                                         clocks.highest_sm_mhz, clocks.sm_limit_mhz, clocks.memory_mhz);
  const std::string samples = counted(clocks.samples, "sample");
  if (clocks.throttled_samples == 0) return fmt::format("{}; not throttled in {}", speeds, samples);
  std::vector<std::string> causes;
  if (clocks.power_throttled_samples > 0) causes.emplace_back("power");
  if (clocks.heat_throttled_samples > 0) causes.emplace_back("heat");
  return fmt::format("{}; throttled in {} of {} ({})", speeds, clocks.throttled_samples, samples,
                     causes.empty() ? "a hardware slowdown" : join(causes, " and "));
}

}  // namespace phaselens
