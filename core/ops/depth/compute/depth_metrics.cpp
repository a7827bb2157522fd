#include "core/ops/depth/compute/depth_metrics.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>
#include <utility>

namespace phaselens {

std::optional<DepthScore> score_depth(ImageView<const float> dense, ImageView<const float> truth) {
  DepthScore sums;
  double count = 0;
  for (int y = 0; y < truth.height; ++y) {
    for (int x = 0; x < truth.width; ++x) {
      const double right = truth.at(x, y);
      if (right <= 0) continue;
      const double error = std::abs(dense.at(x, y) - right);
      const double inverse_error = error / (dense.at(x, y) * right);
      sums.rmse_mm += error * error;
      sums.mae_mm += error;
      sums.irmse += inverse_error * inverse_error;
      sums.imae += inverse_error;
      ++count;
    }
  }
  if (count == 0) return std::nullopt;
  return DepthScore{1000 * std::sqrt(sums.rmse_mm / count), 1000 * sums.mae_mm / count,
                    1000 * std::sqrt(sums.irmse / count), 1000 * sums.imae / count};
}

Image<float> take_samples(Image<float>& metres, std::size_t count, unsigned seed) {
  float* rest = metres.view().data;
  std::vector<unsigned> present;
  for (unsigned pixel = 0; pixel < metres.size().area(); ++pixel) {
    if (rest[pixel] > 0) present.push_back(pixel);
  }
  // std::sample would pick differently with each standard library.
  std::mt19937_64 random(seed);
  Image<float> taken(metres.size());
  for (std::size_t i = 0; i < std::min(count, present.size()); ++i) {
    std::swap(present[i], present[i + random() % (present.size() - i)]);
    taken.view().data[present[i]] = std::exchange(rest[present[i]], 0.0F);
  }
  return taken;
}

}  // namespace phaselens
