#pragma once

#include "core/ops/filter/compute/lattice_rules.h"
#include "cuda/runtime/per_step.h"

namespace phaselens {

using portable::LatticeCounts;

// The bytes that a launch moves, in terms of a lattice's counts.
struct LatticeCost {
  std::size_t fixed = 0;
  std::size_t per_corner_vertex = 0;
  std::size_t per_bridge = 0;
  std::size_t per_gap = 0;
  // Such a launch moves nothing if the lattice does not fit.
  bool needs_whole_lattice = true;
  // And such a one nothing if the lattice is left without bridges.
  bool is_bridging = false;

  static LatticeCost per_vertex(std::size_t bytes) { return {0, bytes, bytes}; }
};

// States the traffic of a lattice's launches, some of which are made before its counts are known.
class LatticeTraffic {
 public:
  explicit LatticeTraffic(TimedDevice& device) : device_(device), moved_(device) {}

  // The counts are unknown from here on. Launches made earlier in this step must have been synchronized.
  void begin();
  // Must come before the device is next synchronized.
  void settle(const LatticeCounts& counts, bool did_fit);

  Blocks moving(Blocks blocks, const LatticeCost& cost);

 private:
  std::size_t bytes_of(const LatticeCost& cost) const;

  TimedDevice& device_;
  bool is_settled_ = false;
  LatticeCounts counts_{};
  bool did_fit_ = false;
  std::vector<LatticeCost> unsettled_;
  // What their spans point at. The pool keeps it for them if a run fails.
  PerStep<Buffer> moved_;
};

}  // namespace phaselens
