#pragma once

#include <optional>

#include "core/profile/attribution.h"

namespace phaselens {

// A network may take a window of frames at once. Each of their steps then has the first of these spans. In
// the last step, all from the end of that span to the end of the second is work for the whole window.
inline const Label kHoldFrame = "hold frame";
inline const Label kReadWindowResults = "read the window's results";

inline constexpr std::string_view kSpreadWindowsCaveat =
    "The network takes a window of frames at once, so the cost of each run is spread evenly over its frames.";

struct FrameWindow {
  // Indexes of steps.
  int first = 0;
  int last = 0;
  // When its work was done, within the last step.
  Interval work;

  int steps() const { return last - first + 1; }
  bool holds(const Span& span) const {
    return span.step == last && span.start >= work.start && span.end <= work.end;
  }
};

struct FrameWindows {
  std::vector<FrameWindow> done;
  // The first step of one that still waits for its run.
  std::optional<int> waiting_since;
};

// Among the steps from `begin` up to `end`.
FrameWindows find_frame_windows(std::span<const Span> spans, int begin, int end);

// Moves an equal part of `work` from the last of the steps to each of the others, and its setup to the first.
// The steps' edges move with it.
void spread_work(const StepTiming& work, std::span<StepTiming> steps);

}  // namespace phaselens
