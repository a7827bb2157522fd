#pragma once

#include "core/base/thread_pool.h"
#include "core/ops/filter/compute/lattice.h"

namespace phaselens {

// For keys few enough to have a bit each, as large sigmas give. A vertex's number is the count of set bits up
// to its own, so nothing is hashed and no branch hangs on the picture.
class BitmapBuilder {
 public:
  // Of 32 keys.
  struct Word {
    std::uint32_t bits;
    int vertices_before;
  };

  BitmapBuilder(ThreadPool& pool, Recorder& recorder) : pool_(pool), recorder_(recorder) {}

  static bool suits(const PlannedLattice& planned);
  void build(const PlannedLattice& planned, const Raster& guide, Lattice& lattice);

 private:
  // Gives the count of corner vertices.
  int mark(const Raster& guide, int words, int markers, Lattice& lattice);
  std::span<const std::uint32_t> add_bridges(const LatticePlan& plan, int words);

  ThreadPool& pool_;
  Recorder& recorder_;
  ScratchArray<std::uint32_t> bitmaps_;  // one for each marking thread; the second then takes the bridges
  ScratchArray<Word> words_;
  ScratchArray<std::uint32_t> keys_;
};

}  // namespace phaselens
