#pragma once

#include <algorithm>

#include "core/ops/filter/compute/lattice_plan.h"
#include "core/ops/filter/compute/scratch_array.h"

namespace phaselens {

inline const Activity kLatticeInsert{Phase::kernel, "filter", "lattice_prepare_insert"};
inline const Activity kLatticeLink{Phase::kernel, "filter", "lattice_prepare_link"};

// The first room for vertices. Photographs make a third to a half of their pixels at the default sigmas.
inline double likely_vertices(double pixels) { return std::max(0x1p18, 0.6 * pixels); }

// Room for `each` items at so many vertices, with some to spare, so that a clip's later frames seldom
// allocate.
template <class Item>
void reserve_for_vertices(ScratchArray<Item>& array, std::size_t vertices, std::size_t each,
                          std::size_t pixels, Recorder& recorder) {
  if (vertices * each <= array.size()) return;
  array.reserve(std::max(vertices * 3 / 2, static_cast<std::size_t>(likely_vertices(pixels))) * each,
                recorder);
}

// A picture's lattice on the host. Vertices are numbered from 1, in no set order; 0 stands for a missing one.
//
// What is blurred into a gap in the lattice is lost, which is most of the method's error where colours are
// scattered. So a gap that lies next to two corner vertices becomes a vertex too: a bridge.
//
// A pixel keeps only its first corner. Its others lie along the links, and with their weights are found again
// from the guide, which takes a twelfth of the room.
struct Lattice {
  LatticePlan plan{};
  int vertices = 0;
  int pitch = 0;  // past the last number; threads leave a few unused
  ScratchArray<int> first_corners;
  ScratchArray<int> links;

  int corners() const { return plan.dimensions + 1; }
  // For each number, the next vertex along the axis.
  int* after(int axis) const { return &links[Size{pitch, axis}.area()]; }
};

}  // namespace phaselens
