#include "core/ops/track/compute/features/feature_map.h"

#include <algorithm>

namespace phaselens {

FeatureMap::FeatureMap(std::span<const float> values, Size cells, bool has_channels_last)
    : grid_{cells.width, cells.height,
            divide_up(cells.width, portable::kWidestLanes) * portable::kWidestLanes,
            static_cast<int>(values.size() / cells.area())} {
  const auto count = static_cast<std::size_t>(portable::cell_count(grid_));
  const auto channels = static_cast<std::size_t>(grid_.channels);
  words_.resize(count + count * channels / sizeof(float));
  auto* planes = reinterpret_cast<std::uint8_t*>(words_.data() + count);
  const std::size_t step = has_channels_last ? 1 : cells.area();
  for (std::size_t from = 0; from < cells.area(); ++from) {
    const float* feature = &values[has_channels_last ? from * channels : from];
    const std::size_t cell = from / cells.width * grid_.stride + from % cells.width;
    float largest = 1e-30F;
    for (std::size_t c = 0; c < channels; ++c) largest = std::max(largest, std::abs(feature[c * step]));
    const float gain = 127 / largest;
    float length2 = 0;
    for (std::size_t c = 0; c < channels; ++c) {
      const auto level = static_cast<std::uint8_t>(feature[c * step] * gain + 128.5F);
      planes[c * count + cell] = level;
      length2 += portable::squared(static_cast<float>(level - portable::kFeatureZero));
    }
    words_[cell] = length2 > 0 ? 1 / std::sqrt(length2) : 0;
  }
}

}  // namespace phaselens
