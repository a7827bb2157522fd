#include "core/profile/frame_windows.h"

#include <algorithm>
#include <map>

namespace phaselens {
namespace {

// Moves parts of a window's work from its last step to an earlier one.
struct Mover {
  void move(Nanoseconds amount, Nanoseconds& from, Nanoseconds& to) const {
    from -= amount / steps;
    to += amount / steps;
  }

  void move(const PerPhase<Nanoseconds>& amount, PerPhase<Nanoseconds>& from,
            PerPhase<Nanoseconds>& to) const {
    for (const Phase phase : kPhases) {
      if (phase != Phase::setup) move(amount[phase], from[phase], to[phase]);
    }
    if (is_first) Mover{1, true}.move(amount[Phase::setup], from[Phase::setup], to[Phase::setup]);
  }

  std::ptrdiff_t steps;
  bool is_first;
};

PerPhase<Nanoseconds>& wall_of(Label stage, StepTiming& timing) {
  const auto share = std::ranges::find(timing.by_stage, stage, &StageShare::stage);
  return (share != timing.by_stage.end() ? *share : timing.by_stage.emplace_back(StageShare{stage})).wall;
}

void move_part(const StepTiming& work, const Mover& mover, StepTiming& from, StepTiming& to) {
  mover.move(work.wall, from.wall, to.wall);
  mover.move(work.busy, from.busy, to.busy);
  for (const auto amount :
       {&StepTiming::launch, &StepTiming::launch_only, &StepTiming::synchronized, &StepTiming::device_events,
        &StepTiming::upload_bytes, &StepTiming::download_bytes})
    mover.move(work.*amount, from.*amount, to.*amount);
  for (const auto& [stage, wall] : work.by_stage) mover.move(wall, wall_of(stage, from), wall_of(stage, to));
  if (mover.is_first)
    Mover{1, true}.move(work.symptoms.compiling, from.symptoms.compiling, to.symptoms.compiling);
}

}  // namespace

FrameWindows find_frame_windows(std::span<const Span> spans, int begin, int end) {
  // By step. Without a run, the work ends before it starts.
  std::map<int, Interval> work;
  for (const Span& span : spans) {
    if (span.step < begin || span.step >= end) continue;
    if (span.name == kHoldFrame) work[span.step].start = span.end;
    if (span.name == kReadWindowResults) work[span.step].end = std::max(work[span.step].end, span.end);
  }
  FrameWindows windows;
  for (const auto& [step, interval] : work) {
    const int first = windows.waiting_since.value_or(step);
    windows.waiting_since = first;
    if (interval.end <= interval.start) continue;
    if (first < step) windows.done.push_back({first, step, interval});
    windows.waiting_since.reset();
  }
  return windows;
}

void spread_work(const StepTiming& work, std::span<StepTiming> steps) {
  for (std::size_t i = 0; i + 1 < steps.size(); ++i) {
    StepTiming& timing = steps[i];
    move_part(work, {std::ssize(steps), i == 0}, steps.back(), timing);
    timing.step.end = timing.step.start;
    for (const Phase phase : kPhases) timing.step.end += timing.wall[phase];
    steps[i + 1].step.start = timing.step.end;
  }
}

}  // namespace phaselens
