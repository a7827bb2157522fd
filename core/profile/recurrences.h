#pragma once

#include "core/profile/attribution.h"
#include "core/profile/launch_index.h"

namespace phaselens {

// The times at which one name comes up, leaving out those inside another of the same.
struct Series {
  const Span* first = nullptr;
  std::vector<Nanoseconds> starts = {};
  Nanoseconds last_end = 0;
  Nanoseconds covered = 0;

  std::size_t count() const { return starts.size(); }
  bool is_range() const { return first->action == Action::user_range; }
  bool is_kernel_or_operator() const;
};

// What a program does again and again, on the host's clock: device work counts at its launch.
struct Recurrences {
  std::vector<Series> series;       // in the order that they first come up
  std::vector<Nanoseconds> work;    // each launch and kernel or, with none, each host span
  std::vector<Nanoseconds> pauses;  // when the host waits, allocates, reads input, or copies
  bool has_kernels = false;
  double running_time = 0;  // without importing and compiling
};

// The spans are in order of their starts, and must outlive the result.
Recurrences gather_recurrences(std::span<const Span> spans, const LaunchIndex& launches, Interval whole);

}  // namespace phaselens
