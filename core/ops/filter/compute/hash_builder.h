#pragma once

#include "core/ops/filter/compute/vertex_table.h"

namespace phaselens {

// For any keys. Its room grows until a picture fits, and keeps that size.
class HashBuilder {
 public:
  HashBuilder(ThreadPool& pool, Recorder& recorder) : pool_(pool), recorder_(recorder) {}

  void build(const PlannedLattice& planned, const Raster& guide, Lattice& lattice);

 private:
  void make_room(const PlannedLattice& planned, double vertices, Lattice& lattice);
  // Gives the share of the picture that fitted.
  double insert(const Raster& guide, Lattice& lattice);

  ThreadPool& pool_;
  Recorder& recorder_;
  VertexKeys vertices_;
  VertexTable table_{vertices_};
};

}  // namespace phaselens
