#pragma once

#include "core/ops/filter/compute/filter_settings.h"
#include "core/ops/filter/compute/lattice_rules.h"
#include "core/ops/filter/compute/raster.h"

namespace phaselens {

using portable::LatticeKey;
using portable::LatticePass;
using portable::LatticePlan;

// A plan, and what bounds any lattice that is built by it.
struct PlannedLattice {
  LatticePlan plan{};
  LatticeKey key_limit = 0;  // also of the keys that are only looked for
  int most_vertices = 0;
  int most_keys = 0;  // a hash table also holds the gaps that lie next to one vertex only
  int pixels = 0;

  int corners() const { return plan.dimensions + 1; }
  // Room for a count that one frame had, and for what the next ones are likely to add.
  int vertices_with_headroom(int vertices) const;
  int keys_with_headroom(int keys) const;
};

// Throws Error if the features span more than the keys can hold.
PlannedLattice plan_lattice(const FilterJob& job, const Raster& guide);

// A lattice needs two for the adjoint of the normalised filter, and otherwise one. Each takes the output of
// the one before.
std::vector<LatticePass> lattice_passes(const FilterJob& job, int corners);

}  // namespace phaselens
