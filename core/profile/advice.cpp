#include "core/profile/advice.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/base/text.h"
#include "core/profile/program_advice.h"
#include "core/profile/ranking.h"
#include "core/profile/short_names.h"

namespace phaselens {
namespace {

struct Advice {
  std::string_view finding;
  // For our own runs. It names no setting, since that may be on already. The run's remedies do.
  std::string_view text;
};

constexpr std::array kAdvice{
    Advice{"kernel-bound", "Only less computing, or a faster device, will gain much."},
    Advice{"cold-start",
           "Start-up is paid once. Judge speed by the warm frames, and keep the device open between clips."},
    Advice{"recompile", "Each new size of input compiles again."},
    Advice{"input-bound",
           "Faster kernels will not help. A smaller video, or a simpler codec, decodes sooner."},
    Advice{"host-bound",
           "A faster device will not help. This weighs less when each frame has more to compute."},
    Advice{"launch-bound",
           "A faster device will not help. This weighs less when each launch has more to compute."},
    Advice{"transfer-bound", "Use a smaller picture, or do more work on each frame that is uploaded."},
    Advice{"pageable-copy", "A copy from pageable memory blocks the host, and cannot overlap a kernel."},
    Advice{"allocation", "Memory that is allocated once, and reused, costs nothing after the first frame."},
    Advice{"sync-stall", "After each wait, the device is idle until the host launches again."},
    Advice{"misleading-timer",
           "Wait for the device before you stop a stopwatch, or time with device events."},
    Advice{"contended", "Run it again when the machine is quiet."},
};

// Where the advice for a trace speaks of its profiler. Empty elsewhere.
std::string_view advice_for_recording(std::string_view finding) {
  if (finding == "no-device-work")
    return "If a GPU should have been used, check which device the program chose.";
  if (finding == "host-bound")
    return "Start from the top of the host table: do that work once, on another thread, or on the GPU.";
  return finding == "cold-start"
             ? "Start-up is paid once. Judge speed by the warm steps, and keep the process alive."
             : "";
}

// A kernel within this many floors has little left to gain.
constexpr double kNearFloor = 2;

std::vector<std::string> things_to_try(const Finding& finding, bool is_steady_verdict,
                                       const Summary& summary) {
  std::vector<std::string> titles;
  const bool is_computing = finding.id == "kernel-bound";
  if (is_computing && summary.device.has_queues() && !summary.device.is_gpu)
    titles.emplace_back("run on the cpu device, whose code is made for this processor");
  if (!summary.description) return titles;
  for (const Remedy& remedy : summary.description->remedies) {
    const bool is_elsewhere = is_computing && !remedy.stage.empty() && !summary.kernels.empty() &&
                              remedy.stage != summary.kernels.front().stage.text();
    if (remedy.finding.empty() ? !is_steady_verdict : remedy.finding != finding.id || is_elsewhere) continue;
    titles.push_back(to_lower(remedy.title.substr(0, 1)) +
                     remedy.title.substr(std::min<std::size_t>(1, remedy.title.size())));
  }
  return titles;
}

}  // namespace

void advise(std::vector<Finding>& findings, const Summary& summary, const ProgramFacts& program) {
  for (Finding& finding : findings) {
    const bool is_own = summary.origin == Origin::phaselens;
    if (summary.origin == Origin::recorded_program) finding.fix = advice_for_recording(finding.id);
    if (!is_own && finding.fix.empty()) finding.fix = advice_for_program(finding.id, program);
    if (finding.fix.empty()) finding.fix = std::ranges::find(kAdvice, finding.id, &Advice::finding)->text;
    if (!is_own) continue;
    const std::vector<std::string> titles =
        things_to_try(finding, &finding == &steady_verdict(findings), summary);
    if (!titles.empty()) finding.fix += fmt::format(" To try: {}.", join(titles, "; "));
  }
}

std::string describe_costliest_kernel(const Summary& summary) {
  if (summary.kernels.empty() || summary.kernels.front().total_ms <= 0) return {};
  const KernelTotal& kernel = summary.kernels.front();
  const double all_ms =
      std::transform_reduce(summary.kernels.begin(), summary.kernels.end(), 0.0, std::plus(),
                            [](const KernelTotal& each) { return each.total_ms; });
  std::string text = fmt::format(" \"{}\" has {:.0f}% of the kernels' time, at {} a call over the whole run.",
                                 shorten(plain_kernel_name(kernel.name.text()), 80),
                                 100 * kernel.total_ms / all_ms, format_duration(kernel.mean_ms()));
  if (kernel.near_timer_floor) return text + " An empty kernel takes about as long.";
  const double rate = summary.description ? summary.description->memory_bytes_per_second : 0;
  const double bytes = kernel.bytes / static_cast<double>(kernel.count);
  if (rate <= 0 || bytes <= 0) return text;
  const double floor_ms = std::max(1000 * bytes / rate, summary.timer_floor_ms);
  const double floors = kernel.mean_ms() / floor_ms;
  return text + fmt::format(" That is {:.1f} times its floor, the {} in which this device can move its {}{}.",
                            floors, format_duration(floor_ms), format_bytes(bytes),
                            floors <= kNearFloor ? ", so tuning it can gain little" : "");
}

}  // namespace phaselens
