#include "core/formats/traces/raw_trace.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "core/base/memory.h"
#include "core/base/text.h"

namespace phaselens {
namespace {

std::uint16_t as_lane(std::uint32_t number) {
  return static_cast<std::uint16_t>(
      std::min<std::uint32_t>(number, std::numeric_limits<std::uint16_t>::max()));
}

}  // namespace

std::uint16_t RawTrace::host_lane(std::string_view process, std::string_view thread) {
  key_.assign(process).append("/").append(thread);
  return as_lane(lanes_.number(key_, [&] {
    const std::size_t known = threads_.labels().size();
    const bool is_unique = threads_.number(thread, [&] { return thread; }) == known;
    return "thread " + shorten(is_unique ? thread : key_, 40);
  }));
}

std::uint16_t RawTrace::device_lane(std::string_view gpu, std::string_view stream) {
  key_.assign(gpu).append("|").append(stream);
  return as_lane(lanes_.number(key_, [&] {
    gpus_.number(gpu, [&] { return gpu; });
    return fmt::format("GPU {} stream {}", shorten(gpu, 20), shorten(stream, 20));
  }));
}

void RawTrace::add(const RawEvent& event) {
  // About 146 years, so that differences cannot overflow.
  constexpr Nanoseconds kFarthest = Nanoseconds{1} << 62;
  constexpr Nanoseconds kLongest = Nanoseconds{1} << 52;
  // With the span that is made of it.
  constexpr double kBytesPerEvent = 130;
  if (static_cast<double>(events.size()) * kBytesPerEvent > usable_memory_bytes()) throw std::bad_alloc();
  // CUPTI gives zeros for work whose times it could not get.
  const bool is_unset = event.is_on_device() && event.start == 0 && event.end == 0;
  if (!is_unset && event.start > -kLongest && event.start <= event.end && event.end < kFarthest &&
      event.duration() < kLongest) {
    events.push_back(event);
  } else {
    ++timeless;
  }
}

void RawTrace::sort() {
  const auto is_before = [](const RawEvent& a, const RawEvent& b) {
    return a.start != b.start ? a.start < b.start : a.end != b.end ? a.end > b.end : a.role < b.role;
  };
  if (!std::ranges::is_sorted(events, is_before)) std::ranges::sort(events, is_before);
  // A clock may start at zero, but then the rest follows within a minute, or within its own length.
  constexpr Nanoseconds kMinute = 60'000'000'000;
  const auto timed = std::ranges::upper_bound(events, 0, {}, &RawEvent::start);
  if (timed == events.end() || timed->start < std::max(kMinute, events.back().end - timed->start)) return;
  timeless += timed - events.begin();
  events.erase(events.begin(), timed);
}

}  // namespace phaselens
