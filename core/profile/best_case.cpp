#include "core/profile/best_case.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"

namespace phaselens {
namespace {

// What the host must do for the step, whether or not the device hides it.
Nanoseconds host_time(const StepTiming& step) {
  const Nanoseconds unhidden = step.wall[Phase::host] + step.wall[Phase::decode] + step.wall[Phase::setup];
  return std::max(unhidden, step.symptoms.host_work);
}

}  // namespace

Nanoseconds best_case(const StepTiming& step, Nanoseconds lost, CureEffect cure) {
  const Nanoseconds rest = std::max<Nanoseconds>(0, step.working() - lost);
  if (cure == CureEffect::removes_host_time) return rest;
  if (cure == CureEffect::removes_device_time)
    return std::min(step.working(), std::max(rest, host_time(step)));
  return std::min(rest, std::max(step.wall[Phase::kernel] + step.wall[Phase::transfer], host_time(step)));
}

void predict(Finding& finding, double now_ms, double best_ms, std::string_view unit, std::string_view cure) {
  finding.best_case_ms = best_ms;
  if (best_ms <= 0) {
    finding.prediction = fmt::format("Predicted: nothing else that was measured would hold a {} back.", unit);
    return;
  }
  const double speed_up = now_ms / best_ms;
  if (speed_up < 1.005) {
    finding.prediction = "Predicted: curing this alone gains nothing, since other work takes as long.";
    return;
  }
  finding.prediction = fmt::format("Predicted {}: at best {:.{}f} times as fast, or {} a {}.", cure, speed_up,
                                   speed_up < 1.15   ? 2
                                   : speed_up < 9.95 ? 1
                                                     : 0,
                                   format_duration(best_ms), unit);
}

}  // namespace phaselens
