#pragma once

#include <algorithm>
#include <cstdint>

namespace phaselens {

// How a run's threads fared with the scheduler, in nanoseconds.
struct CoreWaits {
  std::int64_t elapsed = 0;  // 0 where it was not seen
  // These two are summed over the threads.
  std::int64_t running = 0;
  std::int64_t waiting = 0;  // ready, while other programs had the cores

  // The share of the run in which they were ready but had no core. Time spent idle on purpose is no part of
  // it.
  double contention(double idle_ms) const {
    const double ready = std::max(0.0, static_cast<double>(running)) + static_cast<double>(waiting);
    return waiting > 0
               ? static_cast<double>(waiting) / std::max(static_cast<double>(elapsed) - 1e6 * idle_ms, ready)
               : 0;
  }
  bool operator==(const CoreWaits&) const = default;
};

}  // namespace phaselens
