#pragma once

#include <algorithm>
#include <cmath>

#include "core/profile/step_finder.h"
#include "core/profile/summary.h"

namespace phaselens::test {

// The spans of an invented program, as any source would give them. Times are in milliseconds.
class ProgramSpans {
 public:
  Origin origin = Origin::nsight_systems;

  Span& host(std::string_view name, double start, double duration, Phase phase = Phase::host,
             Action action = Action::other) {
    return add({"main", LaneKind::driver}, {phase, {}, name, action}, start, duration);
  }

  Span& device(std::string_view name, double start, double duration, Action action = Action::other) {
    const Phase phase = action == Action::other ? Phase::kernel : Phase::transfer;
    return add({"stream", LaneKind::device}, {phase, {}, name, action}, start, duration);
  }

  void range(std::string_view name, double start, double duration) {
    host(name, start, duration, Phase::host, Action::user_range);
  }

  // A call of 10 µs, and its work.
  Span& launch(double at, std::string_view name, double start, double duration,
               Action action = Action::other) {
    const bool is_kernel = action == Action::other;
    host(is_kernel ? "cudaLaunchKernel" : "cudaMemcpyAsync", at, 0.01, Phase::host,
         is_kernel ? Action::launch_kernel : Action::launch_copy)
        .correlation = ++correlation_;
    Span& work = device(name, start, duration, action);
    work.correlation = correlation_;
    return work;
  }

  void mark_step(double start, double duration) { marks_.push_back({time(start), time(start + duration)}); }

  Profile profile() const {
    Profile profile;
    profile.device.is_gpu = true;
    profile.origin = origin;
    profile.spans = spans_;
    std::ranges::stable_sort(profile.spans, {},
                             [](const Span& span) { return std::pair(span.start, -span.end); });
    assign_steps(profile, marks_);
    return profile;
  }

  Summary summary() const { return Analysis(profile()).summary(); }

  static Nanoseconds time(double ms) { return std::llround(1e6 * ms); }

 private:
  Span& add(const Lane& lane, const Activity& activity, double start, double duration) {
    return spans_.emplace_back(make_span(lane, activity, kNoStep, time(start), time(start + duration)));
  }

  std::vector<Span> spans_;
  std::vector<Interval> marks_;
  std::uint64_t correlation_ = 100;
};

}  // namespace phaselens::test
