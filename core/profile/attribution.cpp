#include "core/profile/attribution.h"

#include <algorithm>
#include <limits>
#include <tuple>

#include "core/profile/decode_cpu_time.h"
#include "core/profile/frame_windows.h"

namespace phaselens {
namespace {

constexpr Nanoseconds kNever = std::numeric_limits<Nanoseconds>::max();
constexpr Nanoseconds kLongAgo = std::numeric_limits<Nanoseconds>::min();

// A trace's millions of spans come in order already.
template <class Range, class Key>
void sort_unless_sorted(Range&& items, const Key& key) {
  if (!std::ranges::is_sorted(items, {}, key)) std::ranges::sort(items, {}, key);
}

bool claims_wall_time(const Span& span) {
  return span.phase == Phase::kernel || span.phase == Phase::transfer || span.lane_kind == LaneKind::driver;
}

// Walks forward through time, telling which phase owns each instant.
class WallSweep {
 public:
  explicit WallSweep(std::span<const Span> spans) {
    for (const Span& span : spans) {
      if (claims_wall_time(span)) waiting_.push_back(&span);
    }
    // Of spans that start together the shorter is inside the longer, and so comes later.
    sort_unless_sorted(waiting_, [](const Span* s) { return std::tuple(s->start, -s->end, s->phase); });
  }

  void share_out(StepTiming& timing, const WallListener& listener, bool splits_by_stage) {
    const Step& step = timing.step;
    for (Nanoseconds now = step.start; now < step.end;) {
      open_spans_until(now);
      const Span* owner = owner_at(now);
      const Phase phase = owner != nullptr ? owner->phase : Phase::host;
      const Nanoseconds phase_end = owner != nullptr ? owner->end : kNever;
      const Nanoseconds next_start = next_ < waiting_.size() ? waiting_[next_]->start : kNever;
      const Nanoseconds until = std::min({phase_end, next_start, step.end});
      timing.wall[phase] += until - now;
      if (splits_by_stage)
        share_of(owner != nullptr ? owner->stage : kBetweenStages, timing).wall[phase] += until - now;
      if (listener && !driver_stack_.empty() && driver_stack_.back()->phase == phase)
        listener(step, *driver_stack_.back(), until - now);
      now = until;
    }
  }

 private:
  void open_spans_until(Nanoseconds now) {
    for (; next_ < waiting_.size() && waiting_[next_]->start <= now; ++next_) {
      const Span& span = *waiting_[next_];
      if (span.phase == Phase::kernel) {
        if (kernel_ == nullptr || span.end > kernel_->end) kernel_ = &span;
      } else if (span.phase == Phase::transfer) {
        if (copy_ == nullptr || span.end > copy_->end) copy_ = &span;
      } else {
        driver_stack_.push_back(&span);
      }
    }
    while (!driver_stack_.empty() && driver_stack_.back()->end <= now) driver_stack_.pop_back();
  }

  const Span* owner_at(Nanoseconds now) const {
    for (const Span* work : {kernel_, copy_}) {
      if (work != nullptr && work->end > now) return work;
    }
    return driver_stack_.empty() ? nullptr : driver_stack_.back();
  }

  static StageShare& share_of(Label stage, StepTiming& timing) {
    const auto share = std::ranges::find(timing.by_stage, stage, &StageShare::stage);
    return share != timing.by_stage.end() ? *share : timing.by_stage.emplace_back(StageShare{stage});
  }

  std::vector<const Span*> waiting_;
  std::size_t next_ = 0;
  std::vector<const Span*> driver_stack_;
  // Of those that have started, the ones that end last.
  const Span* kernel_ = nullptr;
  const Span* copy_ = nullptr;
};

using OwnedSpans = std::span<const Span* const>;

constexpr auto kAny = [](const Span&) { return true; };

template <class Filter>
Nanoseconds busy_time(OwnedSpans spans, std::vector<Interval>& scratch, Filter counts) {
  scratch.clear();
  for (const Span* span : spans) {
    if (counts(*span)) scratch.push_back({span->start, span->end});
  }
  return union_length(scratch);
}

// A stopwatch from the first kernel launch to the return of the wait for it. Time in which finished work
// lay waiting while the host prepared the next frame is left out, as a plain timed call has none.
Nanoseconds synchronized_clock(OwnedSpans spans) {
  Nanoseconds first_launch = kNever;
  Nanoseconds work_end = kLongAgo;
  const Span* last_wait = nullptr;
  for (const Span* span : spans) {
    const bool starts_kernel = span->action == Action::launch_kernel || span->phase == Phase::kernel;
    if (starts_kernel) first_launch = std::min(first_launch, span->start);
    if (starts_kernel || span->action == Action::download) work_end = std::max(work_end, span->end);
    if (span->phase == Phase::sync && (last_wait == nullptr || span->end > last_wait->end)) last_wait = span;
  }
  if (first_launch == kNever) return 0;
  const Nanoseconds wake_up =
      last_wait == nullptr ? 0
                           : std::max<Nanoseconds>(0, last_wait->end - std::max(last_wait->start, work_end));
  return work_end - first_launch + wake_up;
}

// Notes what lies between one piece of device work and the next. Both lists are in order of their starts.
void examine_gaps(OwnedSpans device_work, OwnedSpans waits, Symptoms& symptoms) {
  constexpr Nanoseconds kShortGap = 1'000'000;
  auto wait = waits.begin();
  Nanoseconds busy_until = kLongAgo;
  for (const Span* work : device_work) {
    const Span* last_wait = nullptr;
    for (; wait != waits.end() && (*wait)->end <= work->start; ++wait) last_wait = *wait;
    if (busy_until != kLongAgo && work->start > busy_until) {
      if (work->start - busy_until < kShortGap) symptoms.short_gaps += work->start - busy_until;
      if (last_wait != nullptr && last_wait->end >= busy_until) {
        ++symptoms.round_trips;
        symptoms.refilling += std::min(work->start - last_wait->end, last_wait->duration());
      }
    }
    busy_until = std::max(busy_until, work->end);
  }
}

// A step's spans by phase, each list in order of their starts.
using PhaseSpans = PerPhase<std::vector<const Span*>>;

Symptoms find_symptoms(const PhaseSpans& spans, Nanoseconds kernels_busy, std::vector<Interval>& scratch) {
  std::vector<const Span*> waits;
  std::vector<const Span*> device_work;
  std::vector<const Span*> pageable;
  Symptoms symptoms;
  for (const Phase phase : {Phase::kernel, Phase::transfer, Phase::sync}) {
    for (const Span* span : spans[phase]) {
      if (span->is_pageable) pageable.push_back(span);
      if (phase == Phase::sync) waits.push_back(span);
      if (span->lane_kind != LaneKind::device) continue;
      device_work.push_back(span);
      symptoms.device_kernels += phase == Phase::kernel ? 1 : 0;
    }
  }
  sort_unless_sorted(device_work, &Span::start);
  examine_gaps(device_work, waits, symptoms);
  symptoms.pageable = busy_time(pageable, scratch, kAny);
  symptoms.compiling = busy_time(spans[Phase::setup], scratch,
                                 [](const Span& span) { return span.action == Action::compile; });
  symptoms.communicating = kernels_busy - busy_time(spans[Phase::kernel], scratch, [](const Span& span) {
                             return span.action != Action::communicate;
                           });
  return symptoms;
}

Nanoseconds driving_work(OwnedSpans spans, std::vector<Interval>& scratch) {
  const auto drives = [](const Span& span) { return span.lane_kind == LaneKind::driver; };
  return busy_time(spans, scratch, drives) - busy_time(spans, scratch, [&](const Span& span) {
           const bool is_own_work = span.phase == Phase::decode || span.phase == Phase::setup ||
                                    (span.phase == Phase::host && span.correlation == 0);
           return drives(span) && !is_own_work;
         });
}

// What the busier of the driving thread and the decoder's must do, whether or not the device hides it.
Nanoseconds host_work(OwnedSpans spans, const StepTiming& timing, std::vector<Interval>& scratch) {
  // Launches that last as long as their kernels were waiting for them.
  const Nanoseconds launching = 10 * timing.launch_only < 9 * timing.device_events ? timing.launch_only : 0;
  // CPU time is spread over cores, and so sets no such limit.
  const Nanoseconds decoding = busy_time(spans, scratch, [](const Span& span) {
    return span.phase == Phase::decode && !is_decode_cpu_time(span);
  });
  return std::max(driving_work(spans, scratch) + launching, decoding);
}

// Of a step's spans in one phase.
Nanoseconds busy_time_of_phase(OwnedSpans spans, std::vector<Interval>& scratch) {
  const auto cpu_time =
      std::ranges::find_if(spans, [](const Span* span) { return is_decode_cpu_time(*span); });
  if (cpu_time == spans.end()) return busy_time(spans, scratch, kAny);
  return (*cpu_time)->duration() +
         busy_time(spans, scratch, [](const Span& span) { return span.stage != kDecodeCpuTime.stage; });
}

Nanoseconds launching_time(OwnedSpans spans) {
  Interval launches{kNever, kLongAgo};
  for (const Span* span : spans) {
    if (span->action == Action::launch_kernel)
      launches = {std::min(launches.start, span->start), std::max(launches.end, span->end)};
  }
  return launches.start == kNever ? 0 : launches.end - launches.start;
}

void add_owned(OwnedSpans spans, PhaseSpans& by_phase, std::vector<Interval>& scratch, StepTiming& timing) {
  for (const Phase phase : kPhases) by_phase[phase].clear();
  for (const Span* span : spans) by_phase[span->phase].push_back(span);
  for (const Phase phase : kPhases) {
    sort_unless_sorted(by_phase[phase], &Span::start);
    timing.busy[phase] = busy_time_of_phase(by_phase[phase], scratch);
  }
  timing.symptoms = find_symptoms(by_phase, timing.busy[Phase::kernel], scratch);
  timing.symptoms.launching = launching_time(spans);
  timing.device_events = busy_time(by_phase[Phase::kernel], scratch,
                                   [](const Span& span) { return span.lane_kind == LaneKind::device; });
  timing.synchronized = synchronized_clock(spans);
  for (const Span* span : spans) {
    switch (span->action) {
      case Action::launch_kernel: timing.launch_only += span->duration(); [[fallthrough]];
      case Action::launch_copy: timing.launch += span->duration(); break;
      case Action::upload: timing.upload_bytes += span->bytes; break;
      case Action::download: timing.download_bytes += span->bytes; break;
      default: break;
    }
  }
  timing.symptoms.host_work = host_work(spans, timing, scratch);
}

// What a window's work cost, as if it were a step of its own.
StepTiming time_work(const FrameWindow& window, OwnedSpans of_last_step, bool splits_by_stage) {
  std::vector<Span> spans;
  for (const Span* span : of_last_step) {
    if (window.holds(*span)) spans.push_back(*span);
  }
  const std::array step{Step{.start = window.work.start, .end = window.work.end}};
  return attribute(spans, step, window.last, {}, splits_by_stage).front();
}

}  // namespace

Nanoseconds union_length(std::span<Interval> intervals) {
  sort_unless_sorted(intervals, &Interval::start);
  Nanoseconds length = 0;
  Nanoseconds covered_until = kLongAgo;
  for (const Interval& interval : intervals) {
    const Nanoseconds from = std::max(interval.start, covered_until);
    if (interval.end <= from) continue;
    length += interval.end - from;
    covered_until = interval.end;
  }
  return length;
}

std::vector<StepTiming> attribute(std::span<const Span> spans, std::span<const Step> steps, int first_step,
                                  const WallListener& listener, bool splits_by_stage) {
  std::vector<std::vector<const Span*>> owned(steps.size());
  for (const Span& span : spans) {
    const int owner = span.step - first_step;
    if (owner >= 0 && owner < std::ssize(steps)) owned[owner].push_back(&span);
  }
  WallSweep sweep(spans);
  PhaseSpans by_phase;
  std::vector<Interval> scratch;
  std::vector<StepTiming> timings(steps.size());
  for (std::size_t i = 0; i < steps.size(); ++i) {
    timings[i].step = steps[i];
    sweep.share_out(timings[i], listener, splits_by_stage);
    add_owned(owned[i], by_phase, scratch, timings[i]);
  }
  const int end = first_step + static_cast<int>(steps.size());
  for (const FrameWindow& window : find_frame_windows(spans, first_step, end).done) {
    spread_work(time_work(window, owned[window.last - first_step], splits_by_stage),
                std::span(timings).subspan(window.first - first_step, window.steps()));
  }
  return timings;
}

}  // namespace phaselens
