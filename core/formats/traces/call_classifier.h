#pragma once

#include "core/formats/traces/raw_trace.h"
#include "core/profile/attribution.h"
#include "core/profile/name_traits.h"

namespace phaselens {

// Tells what a call to a device's runtime was doing, from what the device did meanwhile.
class CallClassifier {
 public:
  // The events are in order of their starts, and must last while calls are classified.
  explicit CallClassifier(std::span<const RawEvent> events);

  bool has_device_work() const { return !busy_.empty(); }
  std::size_t copy_count() const { return copies_.size(); }
  // Null if the call started none.
  const RawEvent* copy_of(const RawEvent& call) const;

  // Sets the activity's phase and action. Gives the time by which the call outlasted its copy.
  Nanoseconds classify(const RawEvent& call, CallKind kind, Activity& activity) const;

 private:
  bool device_is_busy_during(const RawEvent& call) const;
  bool makes_context(const RawEvent& call, const RawEvent* copy) const;

  std::vector<Interval> busy_;
  std::unordered_map<std::uint64_t, const RawEvent*> copies_;  // by correlation
};

}  // namespace phaselens
