#include "core/profile/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/profile/advice.h"
#include "core/profile/judged_frames.h"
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

Nanoseconds communicating(const StepTiming& t) {
  return std::min(t.symptoms.communicating, t.wall[Phase::kernel]);
}
Nanoseconds compiling(const StepTiming& t) { return std::min(t.symptoms.compiling, t.wall[Phase::setup]); }
Nanoseconds allocating(const StepTiming& t) { return t.wall[Phase::setup] - compiling(t); }
Nanoseconds refilling(const StepTiming& t) { return std::min(t.symptoms.refilling, t.wall[Phase::host]); }

// One rule for each finding.
class Rules {
 public:
  explicit Rules(const Evidence& evidence)
      : evidence_(evidence), summary_(evidence.summary), frames_(evidence) {}

  bool can_judge() const { return frames_.working_ms() > 0; }

  Found kernel_bound() const {
    Found found =
        frames_.raise({"kernel-bound", Phase::kernel, "Computing", kNoteworthyShare,
                       [](const StepTiming& t) { return t.wall[Phase::kernel] - communicating(t); },
                       lacks_device() ? CureEffect::removes_host_time : CureEffect::removes_device_time});
    if (found) found->message += describe_costliest_kernel(summary_);
    return found;
  }

  Found communication() const {
    return frames_.raise({"communication", Phase::kernel,
                          "Communication between GPUs, with nothing else running,", kNoteworthyShare,
                          communicating, CureEffect::removes_device_time});
  }

  Found input_bound() const {
    const char* subject = frames_.are_own() ? "Waiting for input"
                          : lacks_device()  ? "Preparing input"
                                            : "Preparing input while the GPU waits";
    return frames_.blamed(
        frames_.raise({"input-bound", Phase::decode, subject, kNoteworthyShare, wall_share(Phase::decode)}));
  }

  Found transfer_bound() const {
    Found found =
        frames_.raise({"transfer-bound", Phase::transfer, "Copying to and from the device", kNoteworthyShare,
                       wall_share(Phase::transfer), CureEffect::removes_device_time});
    const double bytes = frames_.total([](const StepTiming& t) { return t.upload_bytes + t.download_bytes; });
    if (found && bytes > 0)
      found->message += fmt::format(" That is for {}.", format_bytes(bytes / frames_.count()));
    return placed(found);
  }

  Found pageable_copy() const {
    Found found =
        frames_.raise({"pageable-copy", Phase::transfer, "Copying through pageable memory", kMistakeShare,
                       [](const StepTiming& t) {
                         return std::min(t.symptoms.pageable, t.wall[Phase::transfer] + t.wall[Phase::sync]);
                       }});
    if (found) found->message += name_culprits(evidence_.program.pageable_places, 0);
    return found;
  }

  // Only time in which the device runs nothing counts, so waiting for a busy kernel is never blamed.
  Found sync_stall() const {
    const double trips =
        frames_.total([](const StepTiming& t) { return t.symptoms.round_trips; }) / frames_.count();
    const bool are_many = trips >= 2;
    const Found found = frames_.raise(
        {"sync-stall", Phase::sync,
         are_many ? fmt::format("Letting the device run dry for {:.0f} round trips to the host", trips)
                  : "Waiting on a device that is not running anything",
         are_many ? kMistakeShare : kNoteworthyShare,
         [](const StepTiming& t) { return t.wall[Phase::sync] + refilling(t); },
         CureEffect::lets_both_overlap});
    return frames_.reconciled(frames_.blamed(found),
                              "Sync alone is {}; the rest is host time right after a wait.");
  }

  Found host_or_launch_bound() const {
    Cost cost{"host-bound", Phase::host, lacks_device() ? "Work on the CPU" : "Host work between kernels",
              kNoteworthyShare, [](const StepTiming& t) { return t.wall[Phase::host] - refilling(t); }};
    const double kernels =
        frames_.total([](const StepTiming& t) { return t.symptoms.device_kernels; }) / frames_.count();
    const double between_kernels =
        kernels >= kManyKernels ? frames_.total([](const StepTiming& t) { return t.symptoms.short_gaps; })
                                : 0;
    // Launch costs on a CPU's OpenCL driver say nothing about a GPU's.
    const bool is_launching =
        summary_.device.is_gpu &&
        std::max(frames_.total(&StepTiming::launch), between_kernels) > frames_.total(cost.measure) / 2;
    if (is_launching) {
      cost.id = "launch-bound";
      cost.subject =
          fmt::format("Waiting for the host to launch {}", counted(std::lround(kernels), "kernel"));
    }
    Found found = frames_.raise(cost);
    if (found && lacks_device()) predict_without_costliest(*found);
    return frames_.reconciled(is_launching && frames_.are_own() ? found : frames_.blamed(found),
                              "With the time right after waits for the device, host is {}.");
  }

  Found allocation() const {
    if (!allocates_all_along()) return std::nullopt;
    return frames_.blamed(
        frames_.raise({"allocation", Phase::setup,
                       fmt::format("Allocating and setting up anew for every {}", frames_.unit()),
                       kMistakeShare, allocating}));
  }

  Found recompile() const {
    const Measure again = [this](const StepTiming& t) { return compiling_again(t); };
    Found found = frames_.raise({"recompile", Phase::setup, "", kMistakeShare, again});
    if (!found) return found;
    found->message =
        fmt::format("Compiling again after the start takes {}, in {}.", format_duration(found->at_stake_ms),
                    counted(frames_.count_with(again), frames_.unit()));
    return placed(found);
  }

  Found cold_start() const {
    if (Found first = slow_first_frame()) return first;
    if (allocates_all_along()) return std::nullopt;
    Found found =
        frames_.raise({"cold-start", Phase::setup, "", kNoteworthyShare,
                       [this](const StepTiming& t) { return t.wall[Phase::setup] - compiling_again(t); }});
    if (found && !frames_.follow_warm_up()) found->at_stake_ms -= evidence_.fruitless_search_ms;
    if (!found || found->at_stake_ms <= kNoteworthyShare * frames_.working_ms()) return std::nullopt;
    const std::string share =
        fmt::format("{} of {}", format_duration(found->at_stake_ms), format_duration(frames_.working_ms()));
    found->message =
        frames_.are_own() || frames_.have_later_frames()
            ? fmt::format("Starting up, which is paid only once, takes {}.", share)
            : fmt::format("Setting up takes {}. One step cannot show whether that recurs.", share);
    return frames_.are_own() ? frames_.blamed(found) : placed(found);
  }

  Found contended() const {
    const double share = summary_.contention.value_or(0);
    if (share < kNoteworthyContention) return std::nullopt;
    Finding finding = frames_.make(
        "contended", Phase::host, share * frames_.working_ms(), frames_.worst_step(&StepTiming::working),
        fmt::format("Other programs held the cores: for {:.0f}% of the run, its threads were ready but had "
                    "none. Its times are longer than this machine can do.",
                    100 * share));
    predict(finding, frames_.mean_ms(), (1 - share) * frames_.mean_ms(), frames_.unit());
    return finding;
  }

  // No time is lost to it, so it never outranks a cost.
  Found misleading_timer() const {
    const auto [launch_only, synchronized, events] = summary_.clocks;
    // The user's stopwatch also counts what their program does between its launches.
    const double stopwatch = frames_.are_own() ? launch_only : frames_.total_ms([](const StepTiming& t) {
      return t.symptoms.launching;
    }) / frames_.count();
    if (stopwatch <= 0 || stopwatch > events / 2) return std::nullopt;
    const auto reading = [&](double ms) {
      return fmt::format("{} ({:.0f} {}s/s)", format_duration(ms), 1000 / ms, frames_.unit());
    };
    return placed(frames_.make(
        "misleading-timer", Phase::kernel, 0, frames_.worst_step(&StepTiming::device_events),
        frames_.are_own()
            ? fmt::format("A stopwatch around the launches reads {}, but {} if it waits for them, and device "
                          "events read {}.",
                          reading(stopwatch), reading(synchronized), reading(events))
            : fmt::format("A stopwatch around a step's launches would read {}, but its kernels take {}.",
                          reading(stopwatch), reading(events))));
  }

  Found no_device_work() const {
    if (!lacks_device()) return std::nullopt;
    return frames_.make("no-device-work", Phase::host, 0, 0,
                        summary_.origin == Origin::recorded_program
                            ? "No GPU activity was seen, so there is no verdict on a GPU."
                            : "This trace holds no GPU activity, so it can give no verdict on a GPU.");
  }

 private:
  bool lacks_device() const {
    return !frames_.are_own() && summary_.totals.kernel_count + summary_.totals.copy_count == 0;
  }

  // Names the places in the user's program, without their times, which are not parts of the finding's.
  Found placed(Found found) const {
    if (found)
      found->message +=
          name_culprits(evidence_.program.places[found->phase], frames_.total(wall_share(found->phase)));
    return found;
  }

  // With no device, host work is all that there is, so only its largest part can be cured.
  void predict_without_costliest(Finding& finding) const {
    const std::vector<CodePlace>& places = evidence_.program.places[Phase::host];
    finding.best_case_ms = frames_.mean_ms();
    finding.prediction.clear();
    if (places.empty()) return;
    predict(finding, frames_.mean_ms(), frames_.mean_ms() - to_milliseconds(places[0].time) / frames_.count(),
            frames_.unit(), fmt::format("without \"{}\"", places[0].describe()));
  }

  bool allocates_all_along() const {
    return frames_.have_later_frames() &&
           2 * static_cast<double>(frames_.count_with(allocating)) > frames_.count();
  }

  Nanoseconds compiling_again(const StepTiming& timing) const {
    return timing.step.start == evidence_.steps.front().step.start ? 0 : compiling(timing);
  }

  Found slow_first_frame() const {
    const double median = summary_.steady.frame_ms.median;
    const double search_ms = evidence_.fruitless_search_ms;
    const double excess = summary_.first_frame_ms - search_ms - median;
    if (!frames_.follow_warm_up() ||
        excess < std::max(kColdMinimumMs, frames_.are_own() ? kColdFactor * median : median))
      return std::nullopt;
    Finding finding =
        frames_.make("cold-start", Phase::setup, excess, 0,
                     fmt::format("The first {} takes {}, against {} for a warm one.", frames_.unit(),
                                 format_duration(summary_.first_frame_ms), format_duration(median)));
    if (search_ms >= 1)
      finding.message += fmt::format(" Of that, {} went in looking for a GPU.", format_duration(search_ms));
    finding.message += name_culprits(evidence_.program.start_up_places, 1e6 * summary_.first_frame_ms, 1);
    // Over the whole run, which is where it is felt.
    predict(finding, frames_.mean_ms() + excess / summary_.frames, frames_.mean_ms(), frames_.unit());
    return finding;
  }

  const Evidence& evidence_;
  const Summary& summary_;
  JudgedFrames frames_;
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
  std::vector<Finding> findings;
  if (rules.can_judge()) {
    findings =
        rank_causes({apply_rules(rules, {&Rules::communication, &Rules::input_bound, &Rules::transfer_bound,
                                         &Rules::pageable_copy, &Rules::sync_stall,
                                         &Rules::host_or_launch_bound, &Rules::allocation}),
                     rules.kernel_bound(),
                     apply_rules(rules, {&Rules::cold_start, &Rules::recompile, &Rules::misleading_timer}),
                     rules.contended()},
                    evidence.summary);
  }
  if (Found none = rules.no_device_work()) findings.insert(findings.begin(), *std::move(none));
  advise(findings, evidence.summary, evidence.program.facts);
  return findings;
}

}  // namespace phaselens
