#include "core/ops/filter/compute/filter_reference.h"

#include <cmath>

namespace phaselens {
namespace {

int mirrored(int index, int size) {
  while (size > 1 && (index < 0 || index >= size)) index = index < 0 ? -index : 2 * size - 2 - index;
  return size > 1 ? index : 0;
}

double gaussian(double squared_distance, double sigma) {
  return std::exp(-squared_distance / (2 * sigma * sigma));
}

}  // namespace

std::vector<double> reference_bilateral(const FilterJob& job, const FilterInput& input) {
  const std::vector<float> guide = to_floats(input.guide);
  const std::vector<float> values = to_floats(input.filtered());
  const auto [width, height] = input.guide.size();
  const int area = width * height;
  std::vector<double> result(values.size());
  for (int pixel = 0; pixel < area; ++pixel) {
    double total = 0;
    for (int dy = -job.radius; dy <= job.radius; ++dy) {
      for (int dx = -job.radius; dx <= job.radius; ++dx) {
        if (dx * dx + dy * dy > job.radius * job.radius) continue;
        const int other = mirrored(pixel / width + dy, height) * width + mirrored(pixel % width + dx, width);
        double difference = 0;
        for (std::size_t at = 0; at < guide.size(); at += area)
          difference += std::abs(guide[at + other] - guide[at + pixel]);
        const double weight =
            gaussian(dx * dx + dy * dy, job.sigma_space) * gaussian(difference * difference, job.sigma_color);
        total += weight;
        for (std::size_t at = 0; at < values.size(); at += area)
          result[at + pixel] += weight * values[at + other];
      }
    }
    for (std::size_t at = 0; at < values.size(); at += area) result[at + pixel] /= total;
  }
  return result;
}

std::vector<double> exact_gaussian_sums(const FilterJob& job, const FilterInput& input) {
  const std::vector<float> guide = to_floats(input.guide);
  std::vector<float> values = to_floats(input.filtered());
  const auto [width, height] = input.guide.size();
  const int area = width * height;
  values.resize(values.size() + area, 1);
  std::vector<double> sums(values.begin(), values.end());
  for (int pixel = 0; pixel < area; ++pixel) {
    for (int other = 0; other < pixel; ++other) {
      const int dx = pixel % width - other % width;
      const int dy = pixel / width - other / width;
      double apart = (dx * dx + dy * dy) / (job.sigma_space * job.sigma_space);
      for (std::size_t at = 0; at < guide.size(); at += area) {
        const double difference = (guide[at + other] - guide[at + pixel]) / job.sigma_color;
        apart += difference * difference;
      }
      const double weight = gaussian(apart, 1);
      for (std::size_t at = 0; at < values.size(); at += area) {
        sums[at + pixel] += weight * values[at + other];
        sums[at + other] += weight * values[at + pixel];
      }
    }
  }
  return sums;
}

}  // namespace phaselens
