#include "core/profile/judged_frames.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"

namespace phaselens {

Measure wall_share(Phase phase) {
  return [phase](const StepTiming& timing) { return timing.wall[phase]; };
}

JudgedFrames::JudgedFrames(const Evidence& evidence)
    : evidence_(evidence),
      frames_(evidence.summary.steady.frames == 0 ? evidence.frames
                                                  : evidence.frames.last(evidence.summary.steady.frames)),
      working_ms_(total_ms(&StepTiming::working)) {}

double JudgedFrames::total(const Measure& measure) const {
  double sum = 0;
  for (const StepTiming& timing : frames_) sum += static_cast<double>(measure(timing));
  return sum;
}

std::int64_t JudgedFrames::count_with(const Measure& measure) const {
  return std::ranges::count_if(frames_, [&](const StepTiming& timing) { return measure(timing) > 0; });
}

int JudgedFrames::worst_step(const Measure& measure) const {
  const auto steps = evidence_.steps;
  const auto judged = follow_warm_up()
                          ? std::ranges::find(steps, false, [](auto& t) { return t.step.warmup; })
                          : steps.begin();
  return static_cast<int>(std::ranges::max_element(judged, steps.end(), {}, measure) - steps.begin());
}

Finding JudgedFrames::make(const char* id, Phase phase, double at_stake_ms, int step,
                           std::string message) const {
  Finding finding{id, std::move(message), {}, at_stake_ms, phase, step};
  finding.best_case_ms = mean_ms();
  return finding;
}

Found JudgedFrames::raise(const Cost& cost) const {
  const double at_stake_ms = total_ms(cost.measure);
  if (at_stake_ms <= cost.least_share * working_ms_) return std::nullopt;
  const bool is_paced = evidence_.summary.steady.phases_ms[Phase::idle] > 0;
  Finding finding = make(
      cost.id, cost.phase, at_stake_ms, worst_step(cost.measure),
      fmt::format("{} takes {:.0f}% of {} {}{} ({} of {}).", cost.subject, 100 * at_stake_ms / working_ms_,
                  frames_.size() > 1 ? "each" : "the", unit(), is_paced ? "'s work" : "",
                  format_duration(at_stake_ms / count()), format_duration(mean_ms())));
  const double best_ms =
      total_ms([&](const StepTiming& t) { return best_case(t, cost.measure(t), cost.cure); });
  predict(finding, mean_ms(), best_ms / count(), unit(),
          cost.phase == Phase::kernel || cost.cure == CureEffect::removes_device_time ? "if that took no time"
                                                                                      : "with this cured");
  return finding;
}

Found JudgedFrames::reconciled(Found found, std::string_view sentence) const {
  if (!found) return found;
  const auto percent = [&](double ms) { return fmt::format("{:.0f}%", 100 * ms / working_ms_); };
  const std::string of_phase = percent(total_ms(wall_share(found->phase)));
  if (of_phase != percent(found->at_stake_ms))
    found->message += ' ' + fmt::format(fmt::runtime(sentence), of_phase);
  return found;
}

Found JudgedFrames::blamed(Found found) const {
  if (!found) return found;
  const double phase_time = total(wall_share(found->phase));
  if (!are_own()) {
    found->message += name_culprits(evidence_.program.places[found->phase], phase_time, count());
    return found;
  }
  const auto& [name, time] = evidence_.culprits[found->phase];
  const double share = static_cast<double>(time) / phase_time;
  const bool is_obvious = name == Label("decode") || name.text().starts_with("wait for");
  if (!is_obvious && share >= 0.2)
    found->message +=
        fmt::format(" {} of it is in \"{}\".", share > 0.5 ? "Most" : "Much", shorten(name.text(), 120));
  return found;
}

}  // namespace phaselens
