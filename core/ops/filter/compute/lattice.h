#pragma once

#include "core/ops/filter/compute/lattice_loops.h"
#include "core/ops/filter/compute/scratch_array.h"

namespace phaselens {

inline const Activity kLatticeInsert{Phase::kernel, "filter", "lattice_prepare_insert"};
inline const Activity kLatticeLink{Phase::kernel, "filter", "lattice_prepare_link"};

// A picture's lattice on the host. Vertices are numbered from 1, in no set order; 0 stands for a missing one.
//
// What is blurred into a gap in the lattice is lost, which is most of the method's error where colours are
// scattered. So a gap that lies next to two corner vertices becomes a vertex too: a bridge.
struct Lattice {
  int corners_per_pixel = 0;
  int vertices = 0;
  ScratchArray<Corner> corners;
  ScratchArray<Neighbours> neighbours;

  // Of vertices 0 to `vertices`. Each axis follows the one before.
  Neighbours* along(int axis) const { return &neighbours[axis * (vertices + std::size_t{1})]; }
};

}  // namespace phaselens
