#pragma once

#include <optional>

#include "core/base/depth_range.h"
#include "core/base/image.h"

namespace phaselens {

// KITTI's depth completion metrics, over the pixels that have a true depth.
struct DepthScore {
  double rmse_mm = 0;
  double mae_mm = 0;
  double irmse = 0;  // of inverse depth, in 1/km
  double imae = 0;
};

// Both have one size, and `dense` has no holes. Nothing if no pixel has a true depth.
std::optional<DepthScore> score_depth(ImageView<const float> dense, ImageView<const float> truth);

// Moves `count` samples, picked at random, out of the map and into a new one.
Image<float> take_samples(Image<float>& metres, std::size_t count, unsigned seed);

}  // namespace phaselens
