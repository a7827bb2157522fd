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
    lattice_.corners_per_pixel = planned.corners();
    lattice_.corners.reserve(guide.size().area() * planned.corners(), recorder_);
    lattice_.neighbours.reserve(Size{planned.most_vertices + 1, planned.corners()}.area(), recorder_);
    BitmapBuilder::suits(planned, guide.size()) ? by_bitmap_.build(planned, guide, lattice_)
                                                : by_hash_.build(planned, guide, lattice_);
  }

  const Lattice& lattice() const { return lattice_; }

 private:
  Recorder& recorder_;
  BitmapBuilder by_bitmap_;
  HashBuilder by_hash_;
  Lattice lattice_;
};

// A lattice built the way that `--table host` shows up: from nothing, on one thread, as a setup span.
class HostTable {
 public:
  HostTable(const PlannedLattice& planned, const Raster& guide, Recorder& recorder) {
    const ScopedSpan span(recorder, {Phase::setup, "filter", "allocate and build table on host"});
    builder_.build(planned, on_host(guide));
  }

  const Lattice& lattice() const { return builder_.lattice(); }

 private:
  ThreadPool one_thread_{1};
  Recorder untimed_{0, false};
  LatticeBuilder builder_{one_thread_, untimed_};
};

}  // namespace phaselens
