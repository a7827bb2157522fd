#include "core/formats/traces/chrome_event.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/base/text.h"

namespace phaselens {
namespace {

// Microseconds since 1970 leave a double too few digits for the fraction, so the two are read apart.
Nanoseconds parse_microseconds(std::string_view text) {
  constexpr std::int64_t kMost = 4'000'000'000'000'000;
  const char* end = text.end();
  std::int64_t whole = 0;
  const char* next = std::from_chars(text.begin(), end, whole).ptr;
  Nanoseconds fraction = 0;
  if (next != end && *next == '.') {
    int weight = 100;
    for (++next; next != end && *next >= '0' && *next <= '9'; ++next, weight /= 10)
      fraction += (*next - '0') * weight;
  }
  if (next == end && whole <= kMost && !text.starts_with('-')) return whole * 1000 + fraction;
  const std::optional<double> number = parse_number(text);
  return number ? std::llround(std::clamp<double>(*number, -kMost, kMost) * 1000) : ChromeEvent::kNoTime;
}

}  // namespace

void ChromeEvent::read(JsonScanner& json) {
  type = category = name = process = thread = {};
  start = kNoTime;
  duration = -1;
  arguments.clear();
  if (json.peek() != '{') {
    json.value();
    return;
  }
  json.members([&](std::string_view key) {
    if (key == "args" && json.peek() == '{') {
      json.members([&](std::string_view argument) { arguments.emplace_back(argument, json.name()); });
      return;
    }
    const std::string_view value = key == "name" ? json.name() : json.value();
    if (key == "ph") type = value;
    if (key == "cat") category = value;
    if (key == "name") name = value;
    if (key == "pid") process = value;
    if (key == "tid") thread = value;
    if (key == "ts") start = parse_microseconds(value);
    if (key == "dur") duration = parse_microseconds(value);
  });
}

std::string_view ChromeEvent::argument(std::string_view key) const {
  for (const auto& [known, value] : arguments) {
    if (known == key) return value;
  }
  return {};
}

std::int64_t ChromeEvent::number(std::string_view key) const {
  const std::string_view text = argument(key);
  std::int64_t value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

}  // namespace phaselens
