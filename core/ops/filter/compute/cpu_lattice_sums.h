#pragma once

#include "core/base/thread_pool.h"
#include "core/ops/filter/compute/lattice_loops.h"
#include "core/ops/filter/compute/picture_filter.h"

namespace phaselens {

// Splats, blurs and slices values on a lattice. The result is bit-identical for any number of threads.
class CpuLatticeSums {
 public:
  CpuLatticeSums(ThreadPool& pool, Recorder& recorder) : pool_(pool), recorder_(recorder) {}

  // Gives the energy, if the job asks for it.
  double apply(const FilterJob& job, const Lattice& lattice, const FilterInput& input,
               const RasterLayout& layout, void* out);

 private:
  void splat(const LatticeRows& all, double sigma_space);
  void blur(const Lattice& lattice, LatticePass pass, int groups);
  double slice(const LatticeRows& all, const RasterLayout& layout, void* out);

  ThreadPool& pool_;
  Recorder& recorder_;
  // The blur goes back and forth, and ends where it began.
  std::array<ScratchArray<Quad>, 2> sums_;
  // The links turned round, of the axis being blurred and of the next. Between blurs they are zeros.
  std::array<ScratchArray<int>, 2> before_;
  ScratchArray<CornerRun> kept_corners_;
  ScratchArray<float> shares_;
  ScratchArray<double> energies_;
};

}  // namespace phaselens
