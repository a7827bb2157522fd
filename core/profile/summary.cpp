#include "core/profile/summary.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <set>

#include "core/profile/findings.h"
#include "core/profile/frame_windows.h"
#include "core/profile/frames.h"

namespace phaselens {
namespace {

int count_steps_of_warm_frames(std::span<const StepTiming> timings) {
  std::set<std::pair<int, int>> cold;
  int count = 0;
  for (const StepTiming& timing : timings) {
    const std::pair frame(timing.step.run, timing.step.frame);
    if (timing.step.warmup) cold.insert(frame);
    count += cold.contains(frame) ? 0 : 1;
  }
  return count;
}

void summarize_warm_frames(std::span<const StepTiming> timings, Summary& summary) {
  SteadyState& steady = summary.steady;
  steady.frames = static_cast<int>(std::ranges::count(timings, false, [](auto& t) { return t.step.warmup; }));
  if (steady.frames == 0) return;

  const auto per_frame = [&](Nanoseconds time) { return to_milliseconds(time) / steady.frames; };
  std::vector<double> frame_ms;
  for (const StepTiming& timing : timings) {
    if (timing.step.warmup) continue;
    frame_ms.push_back(to_milliseconds(timing.step.wall()));
    for (const Phase phase : kPhases) {
      steady.phases_ms[phase] += per_frame(timing.wall[phase]);
      steady.busy_ms[phase] += per_frame(timing.busy[phase]);
    }
    for (const auto& [stage, wall] : timing.by_stage) {
      auto cost = std::ranges::find(steady.stages, stage, &StageCost::stage);
      if (cost == steady.stages.end()) cost = steady.stages.insert(cost, {stage});
      for (const Phase phase : kPhases) cost->phases_ms[phase] += per_frame(wall[phase]);
    }
    steady.launch_ms += per_frame(timing.launch);
    summary.clocks.launch_only_ms += per_frame(timing.launch_only);
    summary.clocks.synchronized_ms += per_frame(timing.synchronized);
    summary.clocks.device_events_ms += per_frame(timing.device_events);
  }
  steady.frame_ms = describe(std::move(frame_ms));
  steady.fps = steady.frame_ms.mean > 0 ? 1000 / steady.frame_ms.mean : 0;
}

// The steps whose windows no span still to come can reach into. A later step's device work is recorded only
// once it is done, and with frames in flight it may have been launched several steps before its own
// completes.
std::span<const Step> settled_steps(std::span<const Step> steps, std::span<const Span> spans,
                                    std::ptrdiff_t first_step) {
  if (steps.empty()) return steps;
  Nanoseconds settled_until = steps.back().start;
  for (const Span& span : spans) {
    if (span.correlation != 0 && span.step >= first_step + std::ssize(steps))
      settled_until = std::min(settled_until, span.start);
  }
  steps = steps.first(steps.size() - 1);
  const auto end = static_cast<int>(
      first_step + (std::ranges::upper_bound(steps, settled_until, {}, &Step::end) - steps.begin()));
  // The frames of a window have their cost only once it has run.
  return steps.first(
      find_frame_windows(spans, static_cast<int>(first_step), end).waiting_since.value_or(end) - first_step);
}

}  // namespace

double StageCost::total_ms() const { return std::reduce(phases_ms.values.begin(), phases_ms.values.end()); }

void Analysis::add(const Profile& piece, bool is_last) {
  about_ = piece.after(piece.steps.size(), piece.spans.size());
  for (const Span& span : piece.spans) count(span);
  if (is_last && open_spans_.empty() && open_steps_.empty()) {
    settle(piece.spans, piece.steps, true);
    return;
  }
  open_spans_.insert(open_spans_.end(), piece.spans.begin(), piece.spans.end());
  open_steps_.insert(open_steps_.end(), piece.steps.begin(), piece.steps.end());
  const auto ready = is_last ? std::span<const Step>(open_steps_)
                             : settled_steps(open_steps_, open_spans_, std::ssize(timings_));
  if (!is_last && ready.empty()) return;
  settle(open_spans_, ready, is_last);
  open_steps_.erase(open_steps_.begin(), open_steps_.begin() + std::ssize(ready));
  std::erase_if(open_spans_, [&](const Span& span) {
    return is_last || (span.end <= timings_.back().step.end && span.step < std::ssize(timings_));
  });
}

void Analysis::count(const Span& span) {
  const double milliseconds = to_milliseconds(span.duration());
  const bool on_device = span.lane_kind == LaneKind::device;
  if (span.phase == Phase::transfer && on_device && span.action != Action::fill) {
    ++totals_.copy_count;
    totals_.copy_ms += milliseconds;
  }
  if (span.name == kFruitlessSearch) fruitless_search_ms_ += milliseconds;
  if (!span.is_single_kernel()) return;
  if (on_device) {
    ++totals_.kernel_count;
    totals_.kernel_ms += milliseconds;
  }
  KernelTotal& kernel = kernels_.try_emplace(span.name, KernelTotal{span.name, span.stage}).first->second;
  ++kernel.count;
  kernel.total_ms += milliseconds;
  kernel.bytes += static_cast<double>(span.bytes);
}

void Analysis::settle(std::span<const Span> spans, std::span<const Step> steps, bool is_last) {
  using Limits = std::numeric_limits<Nanoseconds>;
  const Nanoseconds from = timings_.empty() ? Limits::min() : timings_.back().step.end;
  const Nanoseconds until = is_last ? Limits::max() : steps.back().end;

  std::vector<Interval> device_work;
  for (const Span& span : spans) {
    if (span.lane_kind != LaneKind::device) continue;
    device_work.push_back({std::max(span.start, from), std::min(span.end, until)});
  }
  totals_.device_busy_ms += to_milliseconds(union_length(device_work));

  const bool is_own = about_.origin == Origin::phaselens;
  if (!is_own) program_.add(spans, {from, until}, steps, static_cast<int>(timings_.size()), about_.origin);
  const auto blame = [&](const Step& step, const Span& span, Nanoseconds time) {
    if (!is_own) program_.blame(&span - spans.data(), step, time);
    if (is_own && !step.warmup) culprits_[span.phase][span.name] += time;
  };
  const std::vector<StepTiming> settled =
      attribute(spans, steps, static_cast<int>(timings_.size()), blame, is_own);
  timings_.insert(timings_.end(), settled.begin(), settled.end());
}

std::vector<StepTiming> Analysis::frames() const { return sum_into_frames(timings_, about_.origin); }

Summary Analysis::summary() const {
  const std::vector<StepTiming> whole_frames = frames();
  Summary summary;
  summary.device = about_.device;
  summary.timer_floor_ms = to_milliseconds(about_.timer_floor);
  summary.frames = static_cast<int>(whole_frames.size());
  summary.steps = static_cast<int>(timings_.size());
  for (const StepTiming& timing : timings_) {
    summary.wall_ms += to_milliseconds(timing.step.wall());
    for (const Phase phase : kPhases) summary.phases_ms[phase] += to_milliseconds(timing.wall[phase]);
  }
  if (!timings_.empty()) summary.first_frame_ms = to_milliseconds(timings_.front().step.wall());
  summarize_warm_frames(whole_frames, summary);
  summary.steady.steps =
      summary.steps == summary.frames ? summary.steady.frames : count_steps_of_warm_frames(timings_);

  summary.totals = totals_;
  for (const auto& [name, kernel] : kernels_) summary.kernels.push_back(kernel);
  std::ranges::sort(summary.kernels, {},
                    [](const KernelTotal& k) { return std::pair(-k.total_ms, k.name.text()); });
  for (KernelTotal& kernel : summary.kernels) {
    kernel.near_timer_floor = kernel.mean_ms() < 2 * summary.timer_floor_ms;
  }
  summary.host = program_.host_table();
  summary.origin = about_.origin;
  summary.caveats = about_.caveats;
  if (culprits_[Phase::host].contains(kReadWindowResults)) summary.caveats.emplace_back(kSpreadWindowsCaveat);
  summary.description = about_.description;
  if (about_.core_waits.elapsed > 0)
    summary.contention = about_.core_waits.contention(summary.phases_ms[Phase::idle]);
  summary.card_clocks = about_.clocks;
  if (about_.clocks.throttled_samples > 0)
    summary.caveats.emplace_back(
        "The card was throttled during this run, so its kernels may be slower than usual.");
  PerPhase<Culprit> culprits;
  for (const Phase phase : kPhases) {
    for (const auto& [name, time] : culprits_[phase]) {
      if (time > culprits[phase].time) culprits[phase] = {name, time};
    }
  }
  summary.findings = find_causes(
      {summary, whole_frames, timings_, culprits, fruitless_search_ms_, program_.evidence(about_.origin)});
  return summary;
}

}  // namespace phaselens
