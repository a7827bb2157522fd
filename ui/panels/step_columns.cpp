#include "ui/panels/step_columns.h"

#include <algorithm>
#include <cmath>

#include "core/base/image.h"

namespace phaselens::ui {

std::vector<StepColumn> to_columns(std::span<const StepTiming> timings, StepRange shown, int most) {
  const int width = std::max(1, divide_up(shown.count(), std::max(1, most)));
  const int measured = std::min(shown.end, static_cast<int>(timings.size()));
  std::vector<StepColumn> columns;
  for (int first = shown.first; first < measured; first += width) {
    const auto steps = timings.subspan(first, std::min(width, measured - first));
    const auto slowest = std::ranges::max_element(steps, {}, &StepTiming::working) - steps.begin();
    columns.push_back({first, first + static_cast<int>(steps.size()), first + static_cast<int>(slowest)});
  }
  return columns;
}

namespace {

double round_up(double value, std::initializer_list<double> leading_digits) {
  if (value <= 0) return 1;
  const double power = std::pow(10, std::floor(std::log10(value)));
  for (const double digits : leading_digits) {
    if (digits * power >= value) return digits * power;
  }
  return 10 * power;
}

}  // namespace

double round_up_nicely(double value) { return round_up(value, {1, 2, 3, 4, 5, 6, 8}); }

double tick_gap(double least) { return round_up(least, {1, 2, 5}); }

}  // namespace phaselens::ui
