#include "core/profile/step_finder.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "core/base/text.h"
#include "core/profile/loop_finder.h"
#include "core/profile/name_traits.h"
#include "core/profile/statistics.h"

namespace phaselens {
namespace {

constexpr Nanoseconds kNever = std::numeric_limits<Nanoseconds>::max();
// A marked first step is warm-up when it is slower than the rest by this much, and by a whole step.
constexpr double kColdMinimumMs = 50;

Interval whole_run(const Profile& profile) {
  // A range that the user never closed, or that was cut through, would stretch it.
  const auto is_range = [](const Span& span) { return span.action == Action::user_range; };
  const bool skips_ranges =
      profile.origin == Origin::nsight_systems && !std::ranges::all_of(profile.spans, is_range);
  Interval whole{kNever, std::numeric_limits<Nanoseconds>::min()};
  for (const Span& span : profile.spans) {
    if (skips_ranges && is_range(span)) continue;
    if (whole.start < span.start && stops_profiler(span.name.text())) return {whole.start, span.start};
    whole = {std::min(whole.start, span.start), std::max(whole.end, span.end)};
  }
  return whole;
}

std::string caveat_for(const Loop& loop) {
  const std::string name = shorten(loop.name.text(), 60);
  if (loop.clue == Loop::Clue::range)
    return fmt::format("It marks no steps, so each \"{}\" range is taken for one.", name);
  if (loop.clue == Loop::Clue::batch)
    return "It marks no steps, so each of the DataLoader's batches is taken for one.";
  return fmt::format(
      "It marks no steps, but its work repeats {} times, so a step is taken to start at each \"{}\".",
      loop.turns.size(), name);
}

// The host's own time for each step.
std::vector<Interval> unmarked_steps(Profile& profile, const LaunchIndex& launches, Interval whole) {
  std::optional<Loop> loop = find_loop(profile.spans, launches, whole);
  if (!loop) {
    profile.caveats.emplace_back(
        "It marks no steps and shows no loop, so the whole trace is one step, and warm-up cannot be told "
        "from "
        "the rest.");
    return {whole};
  }
  profile.caveats.push_back(caveat_for(*loop));
  if (loop->clue != Loop::Clue::range) {
    // Starting up is part of the first step, as in a built-in run.
    loop->turns.front().start = std::min(loop->turns.front().start, whole.start);
    return std::move(loop->turns);
  }
  for (Span& span : profile.spans) {
    if (span.lane == loop->lane && span.lane_kind == LaneKind::worker) span.lane_kind = LaneKind::driver;
  }
  return std::move(loop->turns);
}

// kNoStep between them.
int step_at(std::span<const Interval> steps, Nanoseconds time) {
  const auto after = std::ranges::upper_bound(steps, time, {}, &Interval::start);
  return after != steps.begin() && time <= after[-1].end ? static_cast<int>(after - steps.begin()) - 1
                                                         : kNoStep;
}

void assign_owners(Profile& profile, std::span<const Interval> steps, const LaunchIndex& launches) {
  std::int64_t earlier = 0;
  std::int64_t unlaunched = 0;
  for (Span& span : profile.spans) {
    const auto launch = span.lane_kind == LaneKind::device ? launches.launch_time(span) : span.start;
    const bool is_earlier = !launch && launches.predates_record(span);
    span.step = is_earlier ? kNoStep : step_at(steps, launch.value_or(span.start));
    if (!launch && span.phase == Phase::kernel) ++(is_earlier ? earlier : unlaunched);
  }
  if (earlier > 0) {
    profile.caveats.push_back(
        fmt::format("It began after the launch of {}. That work is in the totals, and belongs to no step.",
                    counted(earlier, "kernel")));
  }
  if (unlaunched > 0) {
    profile.caveats.push_back(fmt::format(
        "It has no launch for {}, so those go to the step that they ran in.", counted(unlaunched, "kernel")));
  }
}

// When the device was done with what it had been given before the first step.
Nanoseconds end_of_earlier_work(std::span<const Span> spans) {
  Nanoseconds end = std::numeric_limits<Nanoseconds>::min();
  for (const Span& span : spans) {
    if (span.lane_kind != LaneKind::device) continue;
    if (span.step != kNoStep) return std::min(end, span.start);
    end = std::max(end, span.end);
  }
  return std::numeric_limits<Nanoseconds>::min();
}

bool starts_cold(std::span<const Step> steps, double least_excess_ms) {
  if (steps.size() < 2) return false;
  std::vector<double> later;
  for (const Step& step : steps.subspan(1)) later.push_back(to_milliseconds(step.wall()));
  const double median = describe(later).median;
  return to_milliseconds(steps.front().wall()) - median >= std::max(median, least_excess_ms);
}

// Each step lasts from when the work before it is done until its own is.
std::vector<Step> complete_steps(std::span<const Interval> on_host, std::span<const Span> spans) {
  std::vector<Step> steps(on_host.size());
  for (int i = 0; i < std::ssize(steps); ++i) {
    steps[i].number = steps[i].frame = i;
    steps[i].start = on_host[i].start;
    steps[i].end = on_host[i].end;
  }
  int first_on_device = kNoStep;
  for (const Span& span : spans) {
    if (span.lane_kind != LaneKind::device || span.step == kNoStep) continue;
    steps[span.step].end = std::max(steps[span.step].end, span.end);
    if (first_on_device == kNoStep) first_on_device = span.step;
  }
  Nanoseconds done = first_on_device == 0 ? end_of_earlier_work(spans) : steps.front().start;
  for (Step& step : steps) {
    step.start = std::max(step.start, done);
    done = step.end = std::max(step.end, step.start);
  }
  return steps;
}

}  // namespace

void assign_steps(Profile& profile, std::span<const Interval> marks) {
  const LaunchIndex launches(profile.spans);
  const Interval whole = marks.empty() ? whole_run(profile) : Interval{marks.front().start, marks.back().end};
  const std::vector<Interval> on_host =
      marks.empty() ? unmarked_steps(profile, launches, whole) : std::vector(marks.begin(), marks.end());
  assign_owners(profile, on_host, launches);
  profile.steps = complete_steps(on_host, profile.spans);
  profile.steps.front().warmup = starts_cold(profile.steps, marks.empty() ? 0 : kColdMinimumMs);
  if (const Nanoseconds after = whole.end - profile.steps.back().end;
      after > (whole.end - whole.start) / 10) {
    profile.caveats.push_back(fmt::format("Its last {} come after the loop, and belong to no step.",
                                          format_duration(to_milliseconds(after))));
  }
}

}  // namespace phaselens
