#pragma once

#include <algorithm>

#include "core/ops/filter/compute/lattice.h"
#include "core/ops/filter/compute/raster_rows.h"

// The CPU lattice's vector loops.

namespace phaselens {

// By corner, and then by pixel of a run.
template <class Item>
using ByCorner = std::array<std::array<Item, ShortRows::kLength>, portable::kMostCorners>;

inline constexpr int kRunCorners = ShortRows::kLength * portable::kMostCorners;

// The keys of a run of pixels' corners: whole, or in 32 bits where they fit.
template <class Key>
struct KeyRun {
  void find(const LatticePlan& plan, const Raster& guide, PixelRun run);

  ShortRows colors;
  ByCorner<Key> keys;
  int count = 0;
};

// The vertices and weights of a run of pixels' corners.
struct CornerRun {
  void find(const Lattice& lattice, const Raster& guide, PixelRun run, ShortRows& colors);

  alignas(64) ByCorner<int> vertices;
  ByCorner<float> weights;
  std::array<int, ShortRows::kLength> first_ranks;
};

// Four channels at a vertex. A vertex's groups of four lie together.
using Quad = float __attribute__((vector_size(16)));

// Some rows of a picture, as a lattice holds them.
struct LatticeRows {
  const Lattice& lattice;
  const Raster& guide;
  const Raster& values;
  LatticePass pass;
  // If there is room for every run, splatting leaves the corners here for slicing.
  CornerRun* kept;
  int top;
  int bottom;
};

// One axis of the blur.
struct BlurSweep {
  const int* after;
  int* before;  // left as zeros
  int groups;
  const Quad* from;
  Quad* to;
};

void splat_rows(const LatticeRows& rows, Quad* sums);
void blur_vertices(const BlurSweep& sweep, int begin, int end);
// Gives the rows' energy, if the pass asks for it.
double slice_rows(const LatticeRows& rows, const Quad* blurred, const RasterLayout& layout, void* out);

}  // namespace phaselens
