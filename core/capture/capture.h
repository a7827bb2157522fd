#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/capture/wire.h"
#include "core/profile/span.h"

namespace phaselens {

// For a frame, `bytes` is its number among those that its decoder gave.
struct CapturedEvent : wire::Event {
  std::int32_t process = 0;
  Label text;

  std::pair<std::int32_t, std::uint32_t> lane() const { return {process, thread}; }
};

// What was counted and noted over the whole run, also of events that are no longer kept.
struct CaptureFacts {
  std::array<std::int64_t, static_cast<std::size_t>(wire::Kind::lost) + 1> counts{};
  std::set<std::string> sources;
  std::set<std::string> problems;
  std::set<std::string> input_files;  // a few at most; empty for an input that is no file
  std::string device_name;
  bool is_gpu = false;
  bool seeks = false;
  std::int64_t dropped = 0;    // never reached us
  std::int64_t forgotten = 0;  // made room for newer ones
  std::int64_t unnamed = 0;    // came after too many different names

  std::int64_t count(wire::Kind kind) const { return counts[static_cast<std::size_t>(kind)]; }
};

// What was seen of a program so far.
struct Capture {
  std::string command;
  std::int32_t process = 0;
  Nanoseconds start = 0;
  Nanoseconds end = 0;
  std::vector<CapturedEvent> events = {};  // as they arrived
  CaptureFacts facts = {};
};

}  // namespace phaselens
