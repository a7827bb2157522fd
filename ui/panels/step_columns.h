#pragma once

#include <span>

#include "core/profile/excerpt.h"

namespace phaselens::ui {

// Steps that share a column of a chart. The slowest stands for them all, so a spike survives.
struct StepColumn {
  int first_step = 0;
  int end_step = 0;
  int slowest_step = 0;

  double middle() const { return (first_step + end_step) / 2.0; }
};

// Columns for those of the steps that are measured so far, of a width at which all would need at most `most`.
std::vector<StepColumn> to_columns(std::span<const StepTiming> timings, StepRange shown, int most);

// The lowest figure with one significant digit, other than 7 and 9, that is at least `value`.
double round_up_nicely(double value);
// Likewise, of 1, 2 and 5 only.
double tick_gap(double least);

}  // namespace phaselens::ui
