#include "core/ops/model/task/probabilities.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace phaselens {

bool are_probabilities(std::span<const float> values) {
  return std::ranges::all_of(values, [](float value) { return value >= 0; }) &&
         std::abs(std::accumulate(values.begin(), values.end(), 0.0) - 1) < 5e-3;
}

void apply_softmax(std::span<float> values) {
  const float highest = std::ranges::max(values);
  float sum = 0;
  for (float& value : values) sum += value = std::exp(value - highest);
  for (float& value : values) value /= sum;
}

}  // namespace phaselens
