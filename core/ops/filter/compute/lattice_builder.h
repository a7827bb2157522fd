#pragma once

#include "core/ops/filter/compute/bitmap_builder.h"
#include "core/ops/filter/compute/hash_builder.h"

namespace phaselens {

// Builds lattices on the CPU, in whichever of two ways suits. Both give the same vertices.
class LatticeBuilder {
 public:
  LatticeBuilder(ThreadPool& pool, Recorder& recorder)
      : recorder_(recorder), by_bitmap_(pool, recorder), by_hash_(pool, recorder) {}

  void build(const PlannedLattice& planned, const Raster& guide) {
    lattice_.plan = planned.plan;
    lattice_.first_corners.reserve(planned.pixels, recorder_);
    BitmapBuilder::suits(planned) ? by_bitmap_.build(planned, guide, lattice_)
                                  : by_hash_.build(planned, guide, lattice_);
  }

  const Lattice& lattice() const { return lattice_; }

 private:
  Recorder& recorder_;
  BitmapBuilder by_bitmap_;
  HashBuilder by_hash_;
  Lattice lattice_;
};

}  // namespace phaselens
