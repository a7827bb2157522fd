#pragma once

#include "core/base/thread_pool.h"
#include "core/ops/filter/compute/lattice_loops.h"
#include "core/ops/filter/compute/vertex_keys.h"

namespace phaselens {

// Finds vertices by any keys, with open addressing and no locks. It is at most half full.
class VertexTable {
 public:
  explicit VertexTable(VertexKeys& vertices) : vertices_(vertices) {}

  void reserve(Recorder& recorder);
  void clear(ThreadPool& pool);
  void forget() { slots_.forget(); }
  // Threads may call it together.
  void insert(const LatticePlan& plan, const KeyRun<LatticeKey>& run, VertexNumbers& numbers,
              int* first_corners);
  void bridge(const LatticePlan& plan);
  void link(LatticeKey step, int begin, int end, int* after) const;

 private:
  struct Probe;

  Probe probe() const;

  VertexKeys& vertices_;
  // Each is 0, or a vertex with some of its key's hash in the spare bits, which rule out most other keys.
  ScratchArray<std::uint32_t> slots_;
};

}  // namespace phaselens
