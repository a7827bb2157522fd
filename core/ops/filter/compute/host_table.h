#pragma once

#include "core/ops/filter/compute/lattice_builder.h"

namespace phaselens {

// Along one axis; 0 where there is none.
struct Neighbours {
  int before;
  int after;
};

// A lattice built the way that `--table host` shows up: from nothing, on one thread, as a setup span.
class HostTable {
 public:
  HostTable(const PlannedLattice& planned, const Raster& guide, Recorder& recorder);

  // One thread leaves no number unused.
  const Lattice& lattice() const { return builder_.lattice(); }

  // As the kernels read them: by rank and then by pixel; by axis and then by vertex.
  void list_corners(int* vertices, float* weights) const;
  void list_neighbours(Neighbours* neighbours) const;

 private:
  Raster guide_;
  ThreadPool one_thread_{1};
  Recorder untimed_{0, false};
  LatticeBuilder builder_{one_thread_, untimed_};
};

}  // namespace phaselens
