#pragma once

#include <span>
#include <vector>

#include "core/base/image.h"
#include "core/ops/track/compute/features/fusion.h"

namespace phaselens {

// A backbone's features of one frame, at a byte a value. First comes a float for each cell, which scales its
// feature to unit length; then a plane of bytes for each channel, in which kFeatureZero stands for 0.
class FeatureMap {
 public:
  // The values are finite, and lie as [rows, columns, channels] or as [channels, rows, columns].
  FeatureMap(std::span<const float> values, Size cells, bool has_channels_last);

  const portable::FeatureGrid& grid() const { return grid_; }
  const float* data() const { return words_.data(); }
  std::size_t bytes() const { return words_.size() * sizeof(float); }

 private:
  portable::FeatureGrid grid_;
  std::vector<float> words_;
};

}  // namespace phaselens
