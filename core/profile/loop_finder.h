#pragma once

#include "core/profile/attribution.h"
#include "core/profile/launch_index.h"

namespace phaselens {

// A program's main loop.
struct Loop {
  enum class Clue : std::uint8_t { range, batch, period };

  Clue clue = Clue::period;
  Label name;  // of the range, the DataLoader, or what each turn starts with
  Label lane;
  std::vector<Interval> turns;  // in order, with no gaps
};

// Goes by the user's repeated range that covers most of the time; else by a DataLoader's batches; else by the
// period of the kernels and calls. The spans are in order of their starts.
std::optional<Loop> find_loop(std::span<const Span> spans, const LaunchIndex& launches, Interval whole);

}  // namespace phaselens
