#pragma once

#include <span>

#include "core/profile/attribution.h"

namespace phaselens::ui {

// Steps that share a column of a chart. The slowest stands for them all, so a spike survives.
struct StepColumn {
  int first_step = 0;
  int end_step = 0;
  int slowest_step = 0;
};

// Columns for the steps measured so far, of a width at which `planned_steps` would need at most `most`.
std::vector<StepColumn> to_columns(std::span<const StepTiming> timings, int planned_steps, int most);

// The lowest figure with one significant digit, other than 7 and 9, that is at least `value`.
double round_up_nicely(double value);

}  // namespace phaselens::ui
