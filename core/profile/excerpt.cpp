#include "core/profile/excerpt.h"

#include <fmt/core.h>

#include <algorithm>

namespace phaselens {
namespace {

bool overlaps(const Span& span, Interval times) { return span.start < times.end && span.end > times.start; }

}  // namespace

StepRange steps_touched(std::span<const Step> steps, Interval times) {
  const auto first = std::ranges::partition_point(
      steps, [&](const Step& step) { return step.end <= times.start && step.start < times.start; });
  const auto end = std::ranges::partition_point(first, steps.end(),
                                                [&](const Step& step) { return step.start < times.end; });
  return {static_cast<int>(first - steps.begin()), static_cast<int>(end - steps.begin())};
}

std::string describe_steps(const Profile& profile, StepRange steps) {
  const char* noun = profile.origin == Origin::phaselens ? "frame" : "step";
  if (steps.count() == 0) return fmt::format("no {}", noun);
  const auto [low, high] =
      std::ranges::minmax(std::span(profile.steps).subspan(steps.first, steps.count()), {}, &Step::frame);
  return low.frame == high.frame ? fmt::format("{} {}", noun, low.frame)
                                 : fmt::format("{}s {} to {}", noun, low.frame, high.frame);
}

Excerpt take_excerpt(const Profile& whole, Interval times) {
  const StepRange range = steps_touched(whole.steps, times);
  Profile own = whole.after(whole.steps.size(), whole.spans.size());
  own.steps.assign(whole.steps.begin() + range.first, whole.steps.begin() + range.end);
  // Waiting for a core is known only of the run as a whole.
  own.core_waits = {};
  own.caveats.push_back(fmt::format("These times are of {} only. Any results are of the whole run.",
                                    describe_steps(whole, range)));
  if (range.count() > 0) times = {own.steps.front().start, own.steps.back().end};
  std::vector<Span> neighbours;
  for (const Span& span : whole.spans) {
    if (span.step >= range.first && span.step < range.end) {
      own.spans.emplace_back(span).step -= range.first;
    } else if (overlaps(span, times)) {
      (span.step == kNoStep ? own.spans : neighbours).emplace_back(span).step = kNoStep;
    }
  }
  // The neighbours have a part in the wall shares, but none in the counts of kernels and copies.
  const Summary counts = Analysis(own).summary();
  own.spans.insert(own.spans.end(), neighbours.begin(), neighbours.end());
  const Analysis analysis(own);
  own.spans.resize(own.spans.size() - neighbours.size());
  Excerpt excerpt{std::move(own), analysis.timings(), analysis.summary()};
  excerpt.summary.kernels = counts.kernels;
  excerpt.summary.totals = counts.totals;
  return excerpt;
}

RangeStatistics measure_range(const Profile& profile, Interval times) {
  RangeStatistics statistics;
  std::vector<Span> inside;
  std::vector<Interval> device_work;
  for (const Span& span : profile.spans) {
    if (!overlaps(span, times)) continue;
    inside.emplace_back(span).step = kNoStep;
    statistics.kernels += span.is_single_kernel() ? 1 : 0;
    if (span.lane_kind != LaneKind::device) continue;
    statistics.copies += span.phase == Phase::transfer && span.action != Action::fill ? 1 : 0;
    device_work.push_back({std::max(span.start, times.start), std::min(span.end, times.end)});
  }
  const Step as_one{.start = times.start, .end = times.end};
  statistics.wall = attribute(inside, {&as_one, 1}).front().wall;
  statistics.spans = std::ssize(inside);
  statistics.device_busy = union_length(device_work);
  return statistics;
}

}  // namespace phaselens
