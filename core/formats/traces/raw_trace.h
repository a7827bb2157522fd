#pragma once

#include <deque>
#include <unordered_map>

#include "core/profile/span.h"

namespace phaselens {

// What an event is, in terms that every profiler has.
enum class Role : std::uint8_t {
  step,    // marked as one
  range,   // marked by the user
  python,  // a function on the stack
  operation,
  library,   // a part of a framework's own workings
  decode,    // a call to a decoder
  cpu_node,  // a model's node that computes on the CPU
  set_up,
  call,  // to a device's runtime
  kernel,
  copy,
  fill,
};

struct RawEvent {
  Nanoseconds start = 0;
  Nanoseconds end = 0;
  std::uint64_t correlation = 0;
  std::int64_t bytes = 0;
  std::uint32_t name = 0;
  std::uint16_t lane = 0;
  Role role = Role::operation;
  Action action : 5 = Action::other;
  bool is_pageable : 1 = false;
  bool is_launch : 1 = false;  // a call that is one whatever its name
  bool computes : 1 = false;   // it launches kernels or, with no device, runs a layer, itself or from within

  bool is_on_device() const { return role >= Role::kernel; }
  Nanoseconds duration() const { return end - start; }
};

// Numbers texts in the order they are first seen.
class NameTable {
 public:
  // `make` gives the label, and is called only for a key that is new.
  template <class Make>
  std::uint32_t number(std::string_view key, const Make& make) {
    if (const auto known = numbers_.find(key); known != numbers_.end()) return known->second;
    labels_.emplace_back(std::string_view(make()));
    return numbers_.emplace(keys_.emplace_back(key), labels_.size() - 1).first->second;
  }

  const std::vector<Label>& labels() const { return labels_; }

 private:
  std::deque<std::string> keys_;
  std::unordered_map<std::string_view, std::uint32_t> numbers_;
  std::vector<Label> labels_;
};

// Another profiler's events, as an importer found them.
struct RawTrace {
  Origin origin = Origin::pytorch;
  std::vector<RawEvent> events;
  NameTable names;
  std::string gpu_name;
  // Events that were left out, for having no time that can be true, or only one of their two ends.
  std::int64_t timeless = 0;
  std::int64_t unpaired = 0;
  bool is_sampled = false;

  // Past the most that an event can name, lanes are shared.
  std::uint16_t host_lane(std::string_view process, std::string_view thread);
  std::uint16_t device_lane(std::string_view gpu, std::string_view stream);
  const std::vector<Label>& lanes() const { return lanes_.labels(); }
  std::size_t gpu_count() const { return gpus_.labels().size(); }

  // Passes over an event whose times are impossible.
  void add(const RawEvent& event);
  // Puts the events in order of their starts, the outer first, and drops those left at time zero.
  void sort();

 private:
  NameTable lanes_;
  NameTable gpus_;
  NameTable threads_;
  std::string key_;
};

// Turns events into spans and steps. There is at least one event.
Profile interpret(RawTrace trace);

}  // namespace phaselens
