#pragma once

#include "core/base/thread_pool.h"
#include "core/ops/filter/compute/lattice.h"

namespace phaselens {

// Splats, blurs and slices values on a lattice. The result is bit-identical for any number of threads.
class CpuLatticeSums {
 public:
  CpuLatticeSums(ThreadPool& pool, Recorder& recorder) : pool_(pool), recorder_(recorder) {}

  // Gives the energy, if the job asks for it.
  double apply(const FilterJob& job, const Lattice& lattice, const Raster& values, const RasterLayout& layout,
               void* out);

 private:
  void splat(const LatticeRows& all, int vertices, double sigma_space);
  void blur(const Lattice& lattice, LatticePass pass, int groups);
  double slice(const LatticeRows& all, const RasterLayout& layout, void* out);

  ThreadPool& pool_;
  Recorder& recorder_;
  // The blur goes back and forth, and ends where it began.
  std::array<ScratchArray<Quad>, 2> sums_;
  ScratchArray<float> shares_;
  ScratchArray<double> energies_;
};

}  // namespace phaselens
