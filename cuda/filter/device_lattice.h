#pragma once

#include "core/ops/filter/compute/lattice_plan.h"
#include "cuda/filter/filter_launch.h"

namespace phaselens {

// A picture's lattice on a device, laid out as lattice.cuh says, with room for the worst case.
class DeviceLattice {
 public:
  explicit DeviceLattice(TimedDevice& device) : device_(device) {}

  void build(const PlannedLattice& planned, const DeviceRaster& guide);
  // The slow way, with nothing kept on the host from the call before.
  void build_on_host(const PlannedLattice& planned, const Raster& guide);

  int corners() const { return planned_.corners(); }
  int most_vertices() const { return planned_.most_vertices; }
  // Once the step has finished.
  int vertices() const { return known_counts_.host<int>()[0] + known_counts_.host<int>()[1]; }
  std::span<const int> vertex_counts() const { return {known_counts_.host<int>(), 2}; }

  DeviceMemory counts() const { return counts_.device(); }
  DeviceMemory corner_vertices() const { return corner_vertices_.device(); }
  DeviceMemory corner_weights() const { return corner_weights_.device(); }
  DeviceMemory neighbours() const { return neighbours_.device(); }

 private:
  using Memory = DeviceMemory;

  void make_room(const PlannedLattice& planned, std::size_t pixels);
  void make_table();

  TimedDevice& device_;
  PlannedLattice planned_;
  Kernel<Memory, Memory, Memory, Memory, int> clear_;
  Kernel<Memory, RasterLayout, Memory, Memory, Memory, Memory, Memory, LatticePlan> insert_;
  Kernel<Memory, Memory, Memory, Memory, Memory, LatticePlan> bridge_;
  Kernel<Memory, RasterLayout, Memory, Memory, Memory, Memory, LatticePlan> locate_;
  Kernel<Memory, Memory, Memory, Memory, Memory, LatticePlan, int> link_;
  Buffer counts_;
  Buffer known_counts_;
  Buffer corner_vertices_;
  Buffer corner_weights_;
  Buffer neighbours_;
  Buffer table_;
  Buffer numbers_;
  Buffer touches_;
  Buffer keys_;
  Buffer staged_vertices_;
  Buffer staged_weights_;
  Buffer staged_neighbours_;
};

}  // namespace phaselens
