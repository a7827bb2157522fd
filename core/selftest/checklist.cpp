#include "core/selftest/checklist.h"

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/selftest/kernel_times.h"

namespace phaselens {

void Checklist::check(std::string_view name, const std::function<Outcome()>& body) {
  subject_.take_kernels_run();
  Outcome outcome;
  try {
    outcome = body();
  } catch (const std::exception& failure) {
    outcome = {false, failure.what()};
  }
  checked_kernels_.merge(subject_.take_kernels_run());
  ++(outcome.passed ? passed_ : failed_);
  fmt::print("  {:<6}{:<32}{}\n", outcome.passed ? "ok" : "FAIL", name, outcome.detail);
  std::fflush(stdout);
}

void Checklist::check_coverage(std::span<const std::string_view> kernels) {
  std::vector<std::string_view> missed;
  for (const std::string_view kernel : kernels) {
    if (!checked_kernels_.contains(std::string(kernel))) missed.push_back(kernel);
  }
  check("every kernel", [&] {
    return Outcome{missed.empty(), missed.empty() ? fmt::format("all {} ran in a check", kernels.size())
                                                  : "not checked: " + join(missed, ", ")};
  });
}

void Checklist::print_timings(std::string_view work, const std::function<Profile()>& measure) {
  Profile profile;
  try {
    profile = measure();
  } catch (const std::exception& failure) {
    check(work, [&] { return Outcome{false, failure.what()}; });
    return;
  }
  fmt::print("  {:<6}{}\n", "time", work);
  for (const KernelTime& time : warm_kernel_times(profile)) {
    const double bytes = time.median_bytes;
    const std::string floor =
        bytes > 0 && bandwidth_ > 0
            ? fmt::format("; floor {} for {}", format_duration(1000 * bytes / bandwidth_),
                          format_bytes(bytes))
            : "";
    fmt::print("          {:<30}median {} over {}{}\n", time.name.text(), format_duration(time.median_ms),
               counted(time.calls, "call"), floor);
  }
}

}  // namespace phaselens
