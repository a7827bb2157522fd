#include "core/ops/sparse/compute/block_grid.h"

#include <algorithm>
#include <array>

namespace phaselens {
namespace {

constexpr double kMaskOne = int{portable::kMaskOne};

// The nudge keeps a product such as 0.3 * 64000 from landing just below its whole number.
unsigned threshold_for(double tolerance, int pixels) {
  return static_cast<unsigned>(tolerance * kMaskOne * pixels + 1e-4);
}

}  // namespace

std::uint16_t Pooling::level_of(float value) const {
  const auto level = static_cast<unsigned>(std::lrint(portable::clamp_float(value, 0, 1) * kMaskOne));
  const unsigned threshold = threshold_for(tolerance, 1);
  const bool is_above = std::min(value, 1.0F) > static_cast<float>(tolerance);
  return is_above ? std::max(level, threshold + 1) : std::min(level, threshold);
}

BlockGrid make_grid(Size mask, int block, int margin, const Pooling& pooling, int level) {
  const int side = block << level;
  const int stride = (block - 2 * margin) << level;
  return {.side = side,
          .stride = stride,
          .margin = margin << level,
          .columns = divide_up(mask.width, stride),
          .rows = divide_up(mask.height, stride),
          .is_averaged = pooling.is_averaged,
          .threshold = threshold_for(pooling.tolerance, pooling.is_averaged ? side * side : 1)};
}

std::vector<BlockGrid> detector_pyramid(Size mask, const BlockGrid& first, const Pooling& pooling) {
  constexpr std::array<std::pair<int, int>, 9> kLevelsAndBlocks{
      {{0, 32}, {1, 24}, {1, 20}, {2, 14}, {2, 12}, {3, 10}, {3, 8}, {4, 6}, {5, 4}}};
  std::vector grids{first};
  for (const auto& [level, block] : kLevelsAndBlocks)
    grids.push_back(make_grid(mask, block, 1, pooling, level));
  return grids;
}

PixelRect output_block(const BlockGrid& grid, int block, Size picture) {
  const int left = block % grid.columns * grid.stride;
  const int top = block / grid.columns * grid.stride;
  return clipped({left, top, left + grid.stride, top + grid.stride}, picture);
}

}  // namespace phaselens
