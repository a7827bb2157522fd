#include "ui/panels/step_columns.h"

#include <algorithm>
#include <cmath>

#include "core/base/image.h"

namespace phaselens::ui {

std::vector<StepColumn> to_columns(std::span<const StepTiming> timings, int planned_steps, int most) {
  const int width = std::max(1, divide_up(planned_steps, std::max(1, most)));
  const auto measured = static_cast<int>(timings.size());
  std::vector<StepColumn> columns;
  for (int first = 0; first < measured; first += width) {
    const auto steps = timings.subspan(first, std::min(width, measured - first));
    const auto slowest = std::ranges::max_element(steps, {}, &StepTiming::working) - steps.begin();
    columns.push_back({first, first + static_cast<int>(steps.size()), first + static_cast<int>(slowest)});
  }
  return columns;
}

double round_up_nicely(double value) {
  if (value <= 0) return 1;
  const double power = std::pow(10, std::floor(std::log10(value)));
  for (const double digits : {1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0}) {
    if (digits * power >= value) return digits * power;
  }
  return 10 * power;
}

}  // namespace phaselens::ui
