#pragma once

#include "core/base/aligned_floats.h"
#include "core/ops/sparse/compute/block_grid.h"
#include "core/ops/sparse/compute/network.h"

// Vector loops over one tile: a rectangle of a tensor, copied out with the margin that its layers need.
//
// All layers of a tile keep one row pitch, so each treats it as a single long row, whatever its width. The
// last columns of each row then hold nothing of use, and no useful value ever depends on them.

namespace phaselens {

inline constexpr int kLineFloats = 16;  // in a cache line, and in the widest vector
inline constexpr int kPackedChannels = 8;

// A layer with its weights in the order that the vector loop reads them.
struct PackedLayer {
  explicit PackedLayer(const ConvolutionLayer& layer);

  int inputs;
  int outputs;
  int kernel;
  bool has_relu;
  std::vector<float> weights;
};

struct Tile {
  float* values = nullptr;
  int pitch = 0;
  std::ptrdiff_t plane = 0;  // from one channel to the next
  PixelRect rect;            // the useful part, in the picture, which it may overhang
};

// The floats that a channel of a tile needs, and the channels that a tile needs room for.
std::ptrdiff_t tile_plane(int pitch, int rows);
int tile_channels(int channels);

// A [channel, y, x] tensor.
template <class Value>
struct Planar {
  Value* values = nullptr;
  Size size;
  int channels = 0;

  Value* at(int channel, int x, int y) const {
    return values + channel * size.area() + static_cast<std::size_t>(y) * size.width + x;
  }
};

// Cache lines to fetch little by little during the arithmetic, so that the copies that follow find them.
struct Prefetches {
  const float* const* next = nullptr;
  const float* const* end = nullptr;
};

// Zeros go outside the picture.
void gather_tile(const Planar<const float>& from, const Tile& tile);

// Gives the result, which is in `out`, has lost the layer's margin, and is zero outside the picture.
Tile convolve_tile(const PackedLayer& layer, const Tile& tile, float* out, Size picture,
                   Prefetches& prefetches);

// Writes the part of the tile that is inside the picture, with `added` added unless it is null.
void scatter_tile(const Tile& tile, const float* added, const Planar<float>& to);

}  // namespace phaselens
