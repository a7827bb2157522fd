#pragma once

#include <algorithm>

#include "core/ops/filter/compute/lattice_plan.h"
#include "core/ops/filter/compute/raster_rows.h"

// The CPU lattice's vector loops.

namespace phaselens {

// One of a pixel's vertices. A pixel's corners lie together, by rank.
struct Corner {
  int vertex;
  float weight;
};

// Along one axis; 0 where there is none.
struct Neighbours {
  int before;
  int after;
};

// Four channels at a vertex. A vertex's groups of four lie together.
using Quad = float __attribute__((vector_size(16)));

// The pixels of a picture, as a lattice holds them.
struct LatticeRows {
  const Corner* corners;  // of the whole picture
  const Raster& values;
  LatticePass pass;
  int top;
  int bottom;
};

// Gives the keys and weights of at most ShortRows::kLength pixels' corners.
void embed_run(const LatticePlan& plan, const Raster& guide, PixelRun run, ShortRows& scratch,
               LatticeKey* keys, Corner* corners);

// Calls take(keys, corners) for each run of the rows, until it gives false. `corners` is the whole picture's.
template <class Take>
[[gnu::always_inline]] inline void embed_rows(const LatticePlan& plan, const Raster& guide, int top,
                                              int bottom, Corner* corners, const Take& take) {
  const int width = guide.layout.width;
  const std::size_t stride = plan.dimensions + 1;
  ShortRows colors;
  std::array<LatticeKey, ShortRows::kLength * portable::kMostCorners> keys;
  for (int y = top; y < bottom; ++y) {
    for (int x = 0; x < width; x += ShortRows::kLength) {
      const PixelRun run{x, y, std::min(ShortRows::kLength, width - x)};
      Corner* first = corners + (Size{width, y}.area() + x) * stride;
      embed_run(plan, guide, run, colors, keys.data(), first);
      if (!take(std::span<const LatticeKey>(keys.data(), run.count * stride), first)) return;
    }
  }
}

void splat_rows(const LatticeRows& rows, Quad* sums);
void blur_vertices(const Neighbours* neighbours, int begin, int end, int groups, const Quad* from, Quad* to);
// Gives the rows' energy, if the pass asks for it.
double slice_rows(const LatticeRows& rows, const Quad* blurred, const RasterLayout& layout, void* out);

}  // namespace phaselens
