#include "core/selftest/checklist.h"

#include <fmt/core.h>

#include <map>

#include "core/base/text.h"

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
  struct Calls {
    std::vector<double> milliseconds;
    std::vector<double> kernel_bytes;
  };
  std::map<std::string_view, Calls> by_name;
  for (const Span& span : profile.spans) {
    const bool is_work = span.phase == Phase::kernel || span.phase == Phase::transfer;
    if (!is_work || profile.steps[span.step].warmup) continue;
    Calls& calls = by_name[span.name.text()];
    calls.milliseconds.push_back(to_milliseconds(span.duration()));
    calls.kernel_bytes.push_back(span.phase == Phase::kernel ? static_cast<double>(span.bytes) : 0);
  }
  fmt::print("  {:<6}{}\n", "time", work);
  for (const auto& [name, calls] : by_name) {
    const double bytes = describe(calls.kernel_bytes).median;
    const std::string floor =
        bytes > 0 && bandwidth_ > 0
            ? fmt::format("; floor {} for {}", format_duration(1000 * bytes / bandwidth_),
                          format_bytes(bytes))
            : "";
    fmt::print("          {:<30}median {} over {}{}\n", name,
               format_duration(describe(calls.milliseconds).median),
               counted(std::ssize(calls.milliseconds), "call"), floor);
  }
}

}  // namespace phaselens
