#pragma once

#include <limits>

#include "core/formats/output_file.h"
#include "core/profile/span.h"

namespace phaselens {

// Picks the steps that it covers any part of, and their spans.
struct TimeRange {
  Nanoseconds from = std::numeric_limits<Nanoseconds>::min();
  Nanoseconds until = std::numeric_limits<Nanoseconds>::max();

  bool touches(Nanoseconds start, Nanoseconds end) const {
    return start < until && (end > from || start >= from);
  }
};

// "Run 2 · 10 points · cpu".
std::string name_run(int index, std::string_view title, std::string_view device);

struct ListedRun {
  const Profile* profile = nullptr;
  std::string name = {};
  // One that is left out still has its numbers, so that a run has the same in every export.
  bool is_written = true;
};

// Times count from the start of the first run written, and repeats are numbered on from one run to the next.
void write_timings_csv(OutputFile& file, std::span<const ListedRun> runs, TimeRange times = {});
void write_spans_csv(OutputFile& file, std::span<const ListedRun> runs, TimeRange times = {});

}  // namespace phaselens
