#include "core/formats/traces/call_classifier.h"

#include <algorithm>

namespace phaselens {
namespace {

// A call that should return at once, and takes this long, was blocked or was setting something up.
constexpr Nanoseconds kSlowCall = 1'000'000;
// Making a context takes longer than this.
constexpr Nanoseconds kContextCall = 20'000'000;
// What starting a copy may cost beyond the copy itself.
constexpr Nanoseconds kCopyOverhead = 50'000;

}  // namespace

CallClassifier::CallClassifier(std::span<const RawEvent> events) {
  for (const RawEvent& event : events) {
    if (!event.is_on_device()) continue;
    if (event.role == Role::copy && event.correlation != 0) copies_.emplace(event.correlation, &event);
    if (busy_.empty() || event.start > busy_.back().end) busy_.push_back({event.start, event.end});
    busy_.back().end = std::max(busy_.back().end, event.end);
  }
}

const RawEvent* CallClassifier::copy_of(const RawEvent& call) const {
  const auto copy = copies_.find(call.correlation);
  return copy != copies_.end() ? copy->second : nullptr;
}

Nanoseconds CallClassifier::classify(const RawEvent& call, CallKind kind, Activity& activity) const {
  const RawEvent* copy = kind == CallKind::copy ? copy_of(call) : nullptr;
  // Its source knows that it is one, however long it takes.
  if (call.action == Action::launch_kernel) {
    activity.action = call.action;
    return 0;
  }
  if (kind != CallKind::load && makes_context(call, copy)) {
    activity.phase = Phase::setup;
    return 0;
  }
  if (copy != nullptr && call.end > copy->start && call.duration() > copy->duration() + kCopyOverhead)
    return call.duration() - copy->duration();
  if (kind == CallKind::wait) {
    activity.phase = Phase::sync;
  } else if (kind == CallKind::allocate || kind == CallKind::load) {
    activity.phase = Phase::setup;
    if (kind == CallKind::load) activity.action = Action::compile;
  } else if (call.duration() >= kSlowCall) {
    // With the device at work, its queue was full. Otherwise this is a first call.
    if (copy == nullptr) activity.phase = device_is_busy_during(call) ? Phase::sync : Phase::setup;
  } else if (kind != CallKind::other) {
    activity.action = kind == CallKind::launch ? Action::launch_kernel : Action::launch_copy;
  }
  return 0;
}

bool CallClassifier::device_is_busy_during(const RawEvent& call) const {
  Nanoseconds covered = 0;
  for (auto work = std::ranges::upper_bound(busy_, call.start, {}, &Interval::end);
       work != busy_.end() && work->start < call.end; ++work) {
    covered += std::min(work->end, call.end) - std::max(work->start, call.start);
  }
  return 2 * covered > call.duration();
}

// With nothing on the device yet to wait for or to fetch, a long call is making the context.
bool CallClassifier::makes_context(const RawEvent& call, const RawEvent* copy) const {
  return !busy_.empty() && busy_.front().start - call.start >= kContextCall &&
         call.duration() >= kContextCall && (copy == nullptr || copy->action != Action::download);
}

}  // namespace phaselens
