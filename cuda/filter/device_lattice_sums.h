#pragma once

#include "cuda/filter/device_lattice.h"

namespace phaselens {

// Splats, blurs and slices values on a device's lattice. The result is bit-identical from run to run.
class DeviceLatticeSums {
 public:
  explicit DeviceLatticeSums(TimedDevice& device)
      : device_(device), known_energies_(device), energy_counts_(device) {}

  // No value is further from 0 than `largest`. It confirms the lattice, so what it leaves queued is final.
  void launch(const FilterJob& job, DeviceLattice& lattice, const DeviceRaster& values, float largest,
              const DeviceRaster& out);

  // Of the step that was finished last, if the job asks for it.
  double energy() const;

 private:
  using Memory = DeviceMemory;

  void load_kernels();
  void make_room(const FilterJob& job, DeviceLattice& lattice, const RasterLayout& layout);
  void run_passes(const FilterJob& job, DeviceLattice& lattice, DeviceRaster values, float largest,
                  const DeviceRaster& out);
  void run_pass(LatticePass pass, DeviceLattice& lattice, const DeviceRaster& values,
                portable::SplatScale scale, const DeviceRaster& out);

  TimedDevice& device_;
  Kernel<Memory, Memory, int> zero_;
  Kernel<Memory, RasterLayout, Memory, Memory, Memory, Memory, portable::SplatScale, int> splat_;
  Kernel<Memory, Memory, Memory, Memory, portable::SplatScale, int, int, int> blur_sums_;
  Kernel<Memory, Memory, Memory, Memory, int, int> blur_;
  Kernel<Memory, RasterLayout, Memory, Memory, Memory, Memory, Memory, RasterLayout, Memory, LatticePass>
      slice_;
  // The blur goes back and forth, and ends where the integers were splatted.
  std::array<Buffer, 2> sums_;
  Buffer shares_;
  Buffer energies_;
  PerStep<Buffer> known_energies_;
  PerStep<int> energy_counts_;
};

}  // namespace phaselens
