#include "core/profile/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>

#include "core/base/text.h"
#include "core/profile/advice.h"
#include "core/profile/ranking.h"

namespace phaselens {
namespace {

// The shares of the working time from which a cost is worth a sentence: any cost, and a plain mistake.
constexpr double kNoteworthyShare = 0.1;
constexpr double kMistakeShare = 0.02;
// A first frame is cold when it is this many times slower than the median, and slow enough to feel.
constexpr double kColdFactor = 5;
constexpr double kColdMinimumMs = 50;
constexpr int kManyKernels = 20;
constexpr double kNoteworthyContention = 0.05;

using Measure = std::function<Nanoseconds(const StepTiming&)>;
using Found = std::optional<Finding>;

Measure wall_share(Phase phase) {
  return [phase](const StepTiming& timing) { return timing.wall[phase]; };
}

Nanoseconds communicating(const StepTiming& t) {
  return std::min(t.symptoms.communicating, t.wall[Phase::kernel]);
}
Nanoseconds compiling(const StepTiming& t) { return std::min(t.symptoms.compiling, t.wall[Phase::setup]); }
Nanoseconds allocating(const StepTiming& t) { return t.wall[Phase::setup] - compiling(t); }
Nanoseconds refilling(const StepTiming& t) { return std::min(t.symptoms.refilling, t.wall[Phase::host]); }

// One rule for each finding. They judge the warm frames, or all frames if none is warm.
class Rules {
 public:
  explicit Rules(const Evidence& evidence)
      : evidence_(evidence),
        summary_(evidence.summary),
        is_own_(summary_.origin == Origin::phaselens),
        unit_(is_own_ ? "frame" : "step"),
        first_(summary_.steady.frames == 0 ? 0 : summary_.frames - summary_.steady.frames),
        frames_(evidence.frames.subspan(first_)),
        working_ms_(total_ms(&StepTiming::working)) {}

  bool can_judge() const { return working_ms_ > 0; }

  Found kernel_bound() const {
    Found found = cost("kernel-bound", Phase::kernel, "Computing", kNoteworthyShare,
                       [](const StepTiming& t) { return t.wall[Phase::kernel] - communicating(t); });
    if (found) found->message += describe_costliest_kernel(summary_);
    return found;
  }

  Found communication() const {
    return cost("communication", Phase::kernel, "Communication between GPUs, with nothing else running,",
                kNoteworthyShare, communicating);
  }

  Found input_bound() const {
    return blamed(cost("input-bound", Phase::decode,
                       is_own_ ? "Waiting for input" : "Preparing input while the GPU waits",
                       kNoteworthyShare, wall_share(Phase::decode)));
  }

  Found transfer_bound() const {
    Found found = cost("transfer-bound", Phase::transfer, "Copying to and from the device", kNoteworthyShare,
                       wall_share(Phase::transfer));
    const double bytes = total([](const StepTiming& t) { return t.upload_bytes + t.download_bytes; });
    if (found && bytes > 0) found->message += fmt::format(" That is for {}.", format_bytes(bytes / count()));
    return found;
  }

  Found pageable_copy() const {
    return cost("pageable-copy", Phase::transfer, "Copying through pageable memory", kMistakeShare,
                [](const StepTiming& t) {
                  return std::min(t.symptoms.pageable, t.wall[Phase::transfer] + t.wall[Phase::sync]);
                });
  }

  // Only time in which the device runs nothing counts, so waiting for a busy kernel is never blamed.
  Found sync_stall() const {
    const double trips = total([](const StepTiming& t) { return t.symptoms.round_trips; }) / count();
    const bool are_many = trips >= 2;
    return reconciled(
        blamed(cost("sync-stall", Phase::sync,
                    are_many
                        ? fmt::format("Letting the device run dry for {:.0f} round trips to the host", trips)
                        : "Waiting on a device that is not running anything",
                    are_many ? kMistakeShare : kNoteworthyShare,
                    [](const StepTiming& t) { return t.wall[Phase::sync] + refilling(t); })),
        "Sync alone is {}; the rest is host time right after a wait.");
  }

  Found host_or_launch_bound() const {
    const Measure host = [](const StepTiming& t) { return t.wall[Phase::host] - refilling(t); };
    const double kernels = total([](const StepTiming& t) { return t.symptoms.device_kernels; }) / count();
    const double between_kernels =
        kernels >= kManyKernels ? total([](const StepTiming& t) { return t.symptoms.short_gaps; }) : 0;
    constexpr std::string_view kWithRefills = "With the time right after waits for the device, host is {}.";
    // Launch costs on a CPU's OpenCL driver say nothing about a GPU's.
    if (!summary_.device.is_gpu || std::max(total(&StepTiming::launch), between_kernels) <= total(host) / 2)
      return reconciled(
          blamed(cost("host-bound", Phase::host, "Host work between kernels", kNoteworthyShare, host)),
          kWithRefills);
    return reconciled(
        cost("launch-bound", Phase::host,
             fmt::format("Waiting for the host to launch {}", counted(std::lround(kernels), "kernel")),
             kNoteworthyShare, host),
        kWithRefills);
  }

  Found allocation() const {
    if (!allocates_all_along()) return std::nullopt;
    return blamed(cost("allocation", Phase::setup,
                       fmt::format("Allocating and setting up anew for every {}", unit_), kMistakeShare,
                       allocating));
  }

  Found recompile() const {
    if (!has_later_frames()) return std::nullopt;
    Found found = cost("recompile", Phase::setup, "", kMistakeShare, compiling);
    if (!found) return found;
    found->message =
        fmt::format("Compiling again after the start takes {}, in {}.", format_duration(found->at_stake_ms),
                    counted(count_frames_with(compiling), unit_));
    return found;
  }

  Found cold_start() const {
    const double median = summary_.steady.frame_ms.median;
    const double search_ms = evidence_.fruitless_search_ms;
    const double excess = summary_.first_frame_ms - search_ms - median;
    if (first_ > 0 && excess >= std::max(kColdMinimumMs, is_own_ ? kColdFactor * median : median)) {
      return make("cold-start", Phase::setup, excess, 0,
                  fmt::format("The first {} takes {}, against {} for a warm one.{}", unit_,
                              format_duration(summary_.first_frame_ms), format_duration(median),
                              search_ms >= 1 ? fmt::format(" Of that, {} went in looking for a GPU.",
                                                           format_duration(search_ms))
                                             : ""));
    }
    if (allocates_all_along()) return std::nullopt;
    Found found = cost("cold-start", Phase::setup, "", kNoteworthyShare,
                       has_later_frames() ? allocating : wall_share(Phase::setup));
    if (found && first_ == 0) found->at_stake_ms -= search_ms;
    if (!found || found->at_stake_ms <= kNoteworthyShare * working_ms_) return std::nullopt;
    found->message = fmt::format("Starting up, which is paid only once, takes {} of {}.",
                                 format_duration(found->at_stake_ms), format_duration(working_ms_));
    return blamed(found);
  }

  Found contended() const {
    const double share = summary_.contention.value_or(0);
    if (share < kNoteworthyContention) return std::nullopt;
    return make(
        "contended", Phase::host, share * working_ms_, worst_step(&StepTiming::working),
        fmt::format("Other programs held the cores: for {:.0f}% of the run, its threads were ready but had "
                    "none. Its times are longer than this machine can do.",
                    100 * share));
  }

  // No time is lost to it, so it never outranks a cost.
  Found misleading_timer() const {
    const auto [launch_only, synchronized, events] = summary_.clocks;
    if (!is_own_ || launch_only <= 0 || launch_only > events / 2) return std::nullopt;
    const auto reading = [](double ms) {
      return fmt::format("{} ({:.0f} frames/s)", format_duration(ms), 1000 / ms);
    };
    return make(
        "misleading-timer", Phase::kernel, 0, worst_step(&StepTiming::device_events),
        fmt::format("A stopwatch around the launches reads {}, but {} if it waits for them, and device "
                    "events read {}.",
                    reading(launch_only), reading(synchronized), reading(events)));
  }

  Found no_device_work() const {
    if (is_own_ || summary_.totals.kernel_count + summary_.totals.copy_count > 0) return std::nullopt;
    std::string message = "This trace holds no GPU activity, so it can give no verdict on a GPU.";
    if (!summary_.kernels.empty()) {
      const KernelTotal& costliest = summary_.kernels.front();
      message += fmt::format(" On the CPU, {} takes {} of {}.", costliest.name.text(),
                             format_duration(costliest.total_ms), format_duration(summary_.wall_ms));
    }
    return make("no-device-work", Phase::host, 0, 0, message);
  }

 private:
  double count() const { return static_cast<double>(frames_.size()); }
  bool has_later_frames() const { return first_ > 0 || frames_.size() > 1; }

  double total(const Measure& measure) const {
    double sum = 0;
    for (const StepTiming& timing : frames_) sum += static_cast<double>(measure(timing));
    return sum;
  }
  double total_ms(const Measure& measure) const { return total(measure) / 1e6; }

  std::int64_t count_frames_with(const Measure& measure) const {
    return std::ranges::count_if(frames_, [&](const StepTiming& timing) { return measure(timing) > 0; });
  }

  bool allocates_all_along() const {
    return has_later_frames() && 2 * count_frames_with(allocating) > std::ssize(frames_);
  }

  int worst_step(const Measure& measure) const {
    const auto steps = evidence_.steps;
    const auto judged =
        first_ == 0 ? steps.begin() : std::ranges::find(steps, false, [](auto& t) { return t.step.warmup; });
    return static_cast<int>(std::ranges::max_element(judged, steps.end(), {}, measure) - steps.begin());
  }

  Finding make(const char* id, Phase phase, double at_stake_ms, int step, std::string message) const {
    return {id, std::move(message), {}, at_stake_ms, phase, step};
  }

  Found cost(const char* id, Phase phase, std::string_view subject, double least_share,
             const Measure& measure) const {
    const double at_stake_ms = total_ms(measure);
    if (at_stake_ms <= least_share * working_ms_) return std::nullopt;
    const bool is_paced = summary_.steady.phases_ms[Phase::idle] > 0;
    return make(
        id, phase, at_stake_ms, worst_step(measure),
        fmt::format("{} takes {:.0f}% of {} {}{} ({} of {}).", subject, 100 * at_stake_ms / working_ms_,
                    frames_.size() > 1 ? "each" : "the", unit_, is_paced ? "'s work" : "",
                    format_duration(at_stake_ms / count()), format_duration(working_ms_ / count())));
  }

  // Where a finding's share is not its phase's, this gives the figure that the tables show too.
  Found reconciled(Found found, std::string_view sentence) const {
    if (!found) return found;
    const auto percent = [&](double ms) { return fmt::format("{:.0f}%", 100 * ms / working_ms_); };
    const std::string of_phase = percent(total_ms(wall_share(found->phase)));
    if (of_phase != percent(found->at_stake_ms))
      found->message += ' ' + fmt::format(fmt::runtime(sentence), of_phase);
    return found;
  }

  // Names what is behind a good part of the phase's time, where that says something new.
  Found blamed(Found found) const {
    if (!found) return found;
    const auto& [name, time] = evidence_.culprits[found->phase];
    const double share = static_cast<double>(time) / total(wall_share(found->phase));
    const bool is_obvious = is_own_ && (name == Label("decode") || name.text().starts_with("wait for"));
    if (!is_obvious && share >= 0.2)
      found->message +=
          fmt::format(" {} of it is in \"{}\".", share > 0.5 ? "Most" : "Much", shorten(name.text(), 120));
    return found;
  }

  const Evidence& evidence_;
  const Summary& summary_;
  bool is_own_;
  std::string_view unit_;
  int first_;
  std::span<const StepTiming> frames_;
  double working_ms_;
};

std::vector<Finding> apply_rules(const Rules& rules, std::initializer_list<Found (Rules::*)() const> kinds) {
  std::vector<Finding> raised;
  for (const auto rule : kinds) {
    if (Found found = (rules.*rule)()) raised.push_back(*std::move(found));
  }
  return raised;
}

}  // namespace

std::vector<Finding> find_causes(const Evidence& evidence) {
  const Rules rules(evidence);
  std::vector<Finding> findings = apply_rules(rules, {&Rules::no_device_work});
  if (findings.empty() && rules.can_judge()) {
    findings =
        rank_causes({apply_rules(rules, {&Rules::communication, &Rules::input_bound, &Rules::transfer_bound,
                                         &Rules::pageable_copy, &Rules::sync_stall,
                                         &Rules::host_or_launch_bound, &Rules::allocation}),
                     rules.kernel_bound(),
                     apply_rules(rules, {&Rules::cold_start, &Rules::recompile, &Rules::misleading_timer}),
                     rules.contended()},
                    evidence.summary);
  }
  advise(findings, evidence.summary);
  return findings;
}

}  // namespace phaselens
