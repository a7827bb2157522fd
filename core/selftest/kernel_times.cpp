#include "core/selftest/kernel_times.h"

#include <algorithm>
#include <map>

#include "core/profile/statistics.h"

namespace phaselens {

std::vector<KernelTime> warm_kernel_times(const Profile& profile) {
  struct Calls {
    bool is_kernel = true;
    std::vector<double> milliseconds;
    std::vector<double> kernel_bytes;
  };
  std::map<std::string_view, Calls> by_name;
  for (const Span& span : profile.spans) {
    const bool is_kernel = span.phase == Phase::kernel;
    if ((!is_kernel && span.phase != Phase::transfer) || profile.steps[span.step].warmup) continue;
    Calls& calls = by_name[span.name.text()];
    calls.is_kernel = is_kernel;
    calls.milliseconds.push_back(to_milliseconds(span.duration()));
    calls.kernel_bytes.push_back(is_kernel ? static_cast<double>(span.bytes) : 0);
  }
  std::vector<KernelTime> times;
  times.reserve(by_name.size());
  for (const auto& [name, calls] : by_name) {
    times.push_back({Label(name), calls.is_kernel, static_cast<int>(calls.milliseconds.size()),
                     describe(calls.milliseconds).median, describe(calls.kernel_bytes).median});
  }
  return times;
}

double DeviceLimits::floor_ms(double bytes) const {
  return std::max(1000 * bytes / bytes_per_second, launch_ms);
}

}  // namespace phaselens
