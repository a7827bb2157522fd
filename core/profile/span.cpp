#include "core/profile/span.h"

#include <chrono>

namespace phaselens {

Nanoseconds host_now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

std::string_view phase_name(Phase phase) {
  static constexpr PerPhase<std::string_view> kNames{
      {"decode", "transfer", "kernel", "sync", "setup", "host", "idle"}};
  return kNames[phase];
}

Span make_span(const Lane& lane, const Activity& activity, int step, Nanoseconds start, Nanoseconds end) {
  Span span;
  span.start = start;
  span.end = end;
  span.lane = lane.name;
  span.stage = activity.stage;
  span.name = activity.name;
  span.step = step;
  span.phase = activity.phase;
  span.lane_kind = lane.kind;
  span.action = activity.action;
  span.is_pageable = activity.is_pageable;
  span.clock = lane.kind == LaneKind::device ? Clock::device_events : Clock::host;
  return span;
}

Profile Profile::after(std::size_t known_steps, std::size_t known_spans) const {
  return {device,
          timer_floor,
          {steps.begin() + static_cast<std::ptrdiff_t>(known_steps), steps.end()},
          {spans.begin() + static_cast<std::ptrdiff_t>(known_spans), spans.end()},
          origin,
          caveats,
          clocks,
          core_waits,
          description};
}

void Profile::append(const Profile& piece) {
  device = piece.device;
  timer_floor = piece.timer_floor;
  clocks = piece.clocks;
  core_waits = piece.core_waits;
  description = piece.description;
  steps.insert(steps.end(), piece.steps.begin(), piece.steps.end());
  spans.insert(spans.end(), piece.spans.begin(), piece.spans.end());
}

void Profile::drop_unowned_spans() {
  std::erase_if(spans, [&](const Span& span) { return span.step >= std::ssize(steps); });
}

}  // namespace phaselens
