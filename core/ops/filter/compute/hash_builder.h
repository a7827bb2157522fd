#pragma once

#include "core/base/thread_pool.h"
#include "core/ops/filter/compute/lattice.h"

namespace phaselens {

// For any keys. Threads insert into one open-addressed table without locks. The table grows until it is at
// most half full, and keeps that size.
class HashBuilder {
 public:
  HashBuilder(ThreadPool& pool, Recorder& recorder) : pool_(pool), recorder_(recorder) {}

  void build(const PlannedLattice& planned, const Raster& guide, Lattice& lattice);

 private:
  struct Slot {
    LatticeKey key;
    int vertex;
  };
  struct Claim {
    int slot = 0;
    bool is_new = false;
  };
  // Rows that one thread inserts. From its first corner on, it lists the slots that it was first to claim.
  struct Band {
    int top = 0;
    int bottom = 0;
    std::size_t first_corner = 0;
    int claimed = 0;
    int first_vertex = 0;
  };

  Slot* home_of(LatticeKey key) const {
    return &table_[portable::first_slot(key, static_cast<int>(table_.size()))];
  }
  Claim claim(LatticeKey key) const;
  int find(LatticeKey key) const;

  // False if the table got too full.
  bool insert(const Raster& guide, Corner* corners);
  void number(int width, Lattice& lattice);
  void bridge(Lattice& lattice);
  void link(const Lattice& lattice);

  ThreadPool& pool_;
  Recorder& recorder_;
  LatticePlan plan_{};
  std::vector<Band> bands_;
  ScratchArray<Slot> table_;
  ScratchArray<int> claimed_slots_;
  ScratchArray<LatticeKey> keys_;
};

}  // namespace phaselens
