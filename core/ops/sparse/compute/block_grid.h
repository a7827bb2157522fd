#pragma once

#include <algorithm>
#include <span>

#include "core/base/image.h"
#include "core/ops/sparse/compute/block_rules.h"

namespace phaselens {

using portable::BlockGrid;

// A level from 0 to kMaskOne for each pixel, tightly packed.
using MaskLevels = std::span<const std::uint16_t>;

struct Pooling {
  bool is_averaged = false;
  double tolerance = 0;

  // The level for a mask's value from 0 to 1. Rounding never moves it across the tolerance.
  std::uint16_t level_of(float value) const;
};

// Blocks of side `block` for layers that look `margin` pixels far, over the mask halved `level` times.
BlockGrid make_grid(Size mask, int block, int margin, const Pooling& pooling, int level = 0);

// A detector's ten block sizes over six levels: `first`, and nine more for 3x3 layers.
std::vector<BlockGrid> detector_pyramid(Size mask, const BlockGrid& first, const Pooling& pooling);

inline int block_count(const BlockGrid& grid) { return grid.columns * grid.rows; }

// Pixels from (left, top) up to but not including (right, bottom).
struct PixelRect {
  int left = 0;
  int top = 0;
  int right = 0;
  int bottom = 0;

  int width() const { return right - left; }
  int height() const { return bottom - top; }
  Size size() const { return {width(), height()}; }
};

inline PixelRect grown(const PixelRect& rect, int margin) {
  return {rect.left - margin, rect.top - margin, rect.right + margin, rect.bottom + margin};
}

inline PixelRect clipped(const PixelRect& rect, Size picture) {
  return {std::max(rect.left, 0), std::max(rect.top, 0), std::min(rect.right, picture.width),
          std::min(rect.bottom, picture.height)};
}

// The part of the picture that a block writes.
PixelRect output_block(const BlockGrid& grid, int block, Size picture);

}  // namespace phaselens
