#pragma once

#include "core/formats/traces/json_scanner.h"
#include "core/profile/span.h"

namespace phaselens {

// One event of the Chrome trace format. Its texts lie in the scanner's buffer, with their escapes left in.
struct ChromeEvent {
  // Earlier than any event may start.
  static constexpr Nanoseconds kNoTime = -(Nanoseconds{1} << 61);

  std::string_view type;  // "X" for one with a duration; empty if this is no event
  std::string_view category;
  std::string_view name;
  std::string_view process;
  std::string_view thread;
  Nanoseconds start = kNoTime;
  Nanoseconds duration = -1;
  std::vector<std::pair<std::string_view, std::string_view>> arguments;

  void read(JsonScanner& json);

  // Empty, and 0, where there is none.
  std::string_view argument(std::string_view key) const;
  std::int64_t number(std::string_view key) const;
};

}  // namespace phaselens
