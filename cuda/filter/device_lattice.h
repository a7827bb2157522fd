#pragma once

#include "core/ops/filter/compute/lattice_plan.h"
#include "cuda/filter/filter_launch.h"
#include "cuda/filter/lattice_traffic.h"

namespace phaselens {

using portable::LatticeRoom;

// A picture's lattice on a device, laid out as lattice.cuh says. Its room follows the vertices of the frames
// so far, so work on it is launched on trust, and then confirmed:
//
//   lattice.build(planned, guide);
//   do { launch what uses it } while (!lattice.confirm());
class DeviceLattice {
 public:
  explicit DeviceLattice(TimedDevice& device)
      : device_(device), traffic_(device), vertices_(device), staged_(device) {}

  // The guide must stay on the device until the lattice is confirmed.
  void build(const PlannedLattice& planned, const DeviceRaster& guide);
  // The slow way, with nothing kept on the host from the call before.
  void build_on_host(const PlannedLattice& planned, const Raster& guide);

  // Waits for the counts, which come back ahead of the work on the lattice. If they overflowed, that work did
  // nothing: this builds the lattice again in more room, and gives false. Every step calls it, and nothing
  // may synchronize the device between `build` and this.
  bool confirm();

  int corners() const { return planned_.corners(); }
  int vertex_room() const { return room_.vertices; }
  // Of the step that was finished last.
  int vertices() const { return vertices_.finished(); }

  // For memory that grows with the vertices, which a failure then names as the cause.
  void reserve_for_vertices(Buffer& buffer, std::size_t bytes);
  Blocks moving(Blocks blocks, const LatticeCost& cost) { return traffic_.moving(blocks, cost); }

  DeviceMemory counts() const { return counts_.device(); }
  DeviceMemory corner_vertices() const { return corner_vertices_.device(); }
  DeviceMemory corner_weights() const { return corner_weights_.device(); }
  DeviceMemory neighbours() const { return neighbours_.device(); }

 private:
  using Memory = DeviceMemory;

  struct StagedTable {
    Buffer counts;
    Buffer vertices;
    Buffer weights;
    Buffer neighbours;
  };

  void load_kernels();
  void make_pixel_room(const PlannedLattice& planned);
  void make_key_room(int keys);
  void make_vertex_room(int vertices);
  void launch_counting();
  void launch_linking();
  void await_counts();
  void grow();

  int keys_found() const { return found_.corner_vertices + found_.gaps; }
  int vertices_found() const { return found_.corner_vertices + found_.bridges; }
  bool fits() const { return found_.is_table_full == 0 && vertices_found() <= room_.vertices; }

  TimedDevice& device_;
  LatticeTraffic traffic_;
  PlannedLattice planned_;
  DeviceRaster guide_;
  LatticeRoom room_{};
  LatticeCounts found_{};
  // The download of the counts, until it has been waited for.
  std::optional<std::uint64_t> counting_;
  bool is_table_new_ = true;
  PerStep<int> vertices_;
  Kernel<Memory, Memory, Memory, Memory, int, int> clear_;
  Kernel<Memory, RasterLayout, Memory, Memory, Memory, Memory, Memory, LatticePlan, LatticeRoom> insert_;
  Kernel<Memory, Memory, Memory, Memory, Memory, LatticePlan, LatticeRoom> bridge_;
  Kernel<Memory, RasterLayout, Memory, Memory, Memory, Memory, Memory, LatticePlan, LatticeRoom> locate_;
  Kernel<Memory, Memory, Memory, Memory, Memory, LatticePlan, LatticeRoom, int> link_;
  Buffer counts_;
  Buffer known_counts_;
  Buffer corner_vertices_;
  Buffer corner_weights_;
  Buffer neighbours_;
  Buffer table_;
  Buffer numbers_;
  Buffer claimed_;
  Buffer keys_;
  PerStep<StagedTable> staged_;
};

}  // namespace phaselens
