#pragma once

#include "core/ops/filter/compute/picture_filter.h"

namespace phaselens {

// A rectangle of the result, for one thread to make.
struct BilateralTile {
  portable::BilateralPlan plan;
  const std::stop_token& stop;
  const FilterInput& input;
  const RasterLayout& layout;
  void* out;
  int left;
  int top;
  int right;
  int bottom;
};

// The floats that one thread needs for a tile, whatever its vectors' width.
struct BilateralRoom {
  static constexpr int kMostLanes = 16;

  BilateralRoom(const FilterInput& input, int radius, int tile_width)
      : row_pitch(static_cast<std::size_t>(divide_up(tile_width + 2 * radius, kMostLanes) + 2) * kMostLanes),
        ring((row_pitch + Size{2 * radius, kMostLanes}.area()) * (radius + 1) *
             ((input.values ? input.guide.layout.channels : 0) + 2 * input.filtered().layout.channels + 1)) {}

  std::size_t floats() const { return 3 * row_pitch + ring; }

  std::size_t row_pitch;  // of one row's three channels, on their way in or out
  std::size_t ring;       // the rows in reach, with their sums
};

}  // namespace phaselens
