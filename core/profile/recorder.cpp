#include "core/profile/recorder.h"

namespace phaselens {

const Lane& driver_lane() {
  static const Lane lane{"host", LaneKind::driver};
  return lane;
}

Recorder::Recorder(int warmup_steps, bool keeps_spans)
    : warmup_steps_(warmup_steps), keeps_spans_(keeps_spans) {
  open_.start = host_now();
}

void Recorder::describe_device(const DeviceInfo& device, Nanoseconds timer_floor) {
  const std::scoped_lock lock(mutex_);
  profile_.device = device;
  profile_.timer_floor = timer_floor;
}

void Recorder::describe_clocks(const CardClocks& clocks) {
  const std::scoped_lock lock(mutex_);
  profile_.clocks = clocks;
}

void Recorder::describe_core_waits(const CoreWaits& waits) {
  const std::scoped_lock lock(mutex_);
  profile_.core_waits = waits;
}

void Recorder::describe_run(std::shared_ptr<const RunDescription> description) {
  const std::scoped_lock lock(mutex_);
  profile_.description = std::move(description);
}

void Recorder::add(const Span& span) {
  if (!keeps_spans_) return;
  const std::scoped_lock lock(mutex_);
  profile_.spans.push_back(span);
}

void Recorder::complete_step(int frame) {
  open_.end = host_now();
  open_.frame = frame;
  open_.warmup = completed_ < warmup_steps_;
  {
    const std::scoped_lock lock(mutex_);
    profile_.steps.push_back(open_);
  }
  ++completed_;
  ++open_.number;
  open_.start = open_.end;
}

void Recorder::next_run() {
  ++open_.run;
  open_.number = 0;
}

Profile Recorder::news(std::size_t known_steps, std::size_t known_spans) const {
  const std::scoped_lock lock(mutex_);
  return profile_.after(known_steps, known_spans);
}

Profile Recorder::finish() {
  const std::scoped_lock lock(mutex_);
  profile_.drop_unowned_spans();
  return std::move(profile_);
}

ScopedSpan::ScopedSpan(Recorder& recorder, const Activity& activity, const Lane& lane, int step)
    : recorder_(recorder), span_(make_span(lane, activity, step, 0, 0)) {
  if (recorder_.keeps_spans()) span_.start = host_now();
}

ScopedSpan::~ScopedSpan() {
  if (!recorder_.keeps_spans()) return;
  span_.end = host_now();
  recorder_.add(span_);
}

}  // namespace phaselens
