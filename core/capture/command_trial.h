#pragma once

#include "core/base/progress.h"
#include "core/capture/started_program.h"
#include "core/profile/comparison.h"

namespace phaselens {

struct CommandTrial {
  // The phases and kernels are those of the pair in the middle; the change is from all pairs.
  Comparison comparison;
  int pairs = 0;
};

// Records two commands in turn until the interval is tight, or clear of `limit_percent`, or the time is up.
// Throws Error if one fails, or Cancelled.
CommandTrial compare_commands(const std::array<ProgramCommand, 2>& commands,
                              std::optional<double> limit_percent, const Progress& progress);

// By warm steps where both have as many. Otherwise their steps may mean different things, and it is by the
// whole runs.
Comparison compare_programs(const Profile& before, const Profile& after);

}  // namespace phaselens
