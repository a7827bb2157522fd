#pragma once

#include <utility>

#include "core/ops/filter/compute/raster.h"

// Vector loops between rasters and rows of floats, on which both CPU filters work.

namespace phaselens {

// Part of a row.
struct PixelRun {
  int x = 0;
  int y = 0;
  int count = 0;
};

// Four channels in a row, of which those past the raster's last are left alone.
using ChannelRows = std::array<float*, 4>;

void load_run(const Raster& raster, PixelRun run, int first_channel, const ChannelRows& rows);

// Asks for floats that will be loaded soon. Their planes are too many for the processor to guess.
void prefetch_run(const Raster& raster, PixelRun run);

// Into packed bytes or float planes.
void store_run(const RasterLayout& layout, void* data, PixelRun run, int first_channel,
               const ChannelRows& rows);

// The lowest and the highest, or NaN if any value is not finite.
std::pair<float, float> finite_range(std::span<const float> values);

// Rows short enough for the stack and the first-level cache.
struct ShortRows {
  static constexpr int kLength = 256;

  alignas(64) std::array<std::array<float, kLength>, 4> channels{};

  ChannelRows rows() {
    return {channels[0].data(), channels[1].data(), channels[2].data(), channels[3].data()};
  }
};

}  // namespace phaselens
