#include "core/profile/launch_index.h"

#include <algorithm>

namespace phaselens {
namespace {

using Call = std::pair<std::uint64_t, Nanoseconds>;

// Each process counts its calls upwards, in the low half.
std::uint64_t process_of(std::uint64_t correlation) { return correlation >> 32; }

}  // namespace

LaunchIndex::LaunchIndex(std::span<const Span> spans) {
  for (const Span& span : spans) {
    if (span.correlation != 0 && span.lane_kind != LaneKind::device)
      calls_.emplace_back(span.correlation, span.start);
  }
  if (!std::ranges::is_sorted(calls_)) std::ranges::sort(calls_);
}

std::optional<Nanoseconds> LaunchIndex::launch_time(const Span& work) const {
  const auto call = std::ranges::lower_bound(calls_, work.correlation, {}, &Call::first);
  if (call == calls_.end() || call->first != work.correlation) return std::nullopt;
  return call->second;
}

bool LaunchIndex::predates_record(const Span& work) const {
  if (work.correlation == 0) return false;
  const auto next = std::ranges::lower_bound(calls_, work.correlation, {}, &Call::first);
  const std::uint64_t process = process_of(work.correlation);
  return next != calls_.end() && next->first != work.correlation && process_of(next->first) == process &&
         (next == calls_.begin() || process_of(next[-1].first) != process);
}

}  // namespace phaselens
