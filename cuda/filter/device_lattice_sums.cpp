#include "cuda/filter/device_lattice_sums.h"

#include <numeric>

#include "cuda/filter/lattice_compute_module.h"

namespace phaselens {
namespace {

const Label kDownloadEnergy = "download energy";

// What 1 / W*1 can add up to over one vertex's pixels. Each has a weight of 1/6 or more at one of the 63
// vertices around, and n such pixels have at least n/38 of W*1 each.
constexpr double kMostShares = 63 * 38;

// The power of two that brings a sum just inside 61 bits, which leaves room to add two.
float scale_for(double largest_sum) {
  return std::ldexp(1.0F, std::min(120, 60 - std::ilogb(std::max(largest_sum, 0x1p-100))));
}

int pixel_blocks(const RasterLayout& layout) { return blocks_for_items(layout.width * layout.height); }

RasterLayout in_floats(const RasterLayout& layout) {
  return plain_layout({layout.width, layout.height}, layout.channels, portable::kFloatPlanes);
}

}  // namespace

void DeviceLatticeSums::load_kernels() {
  const KernelModule& module = lattice_compute_module();
  load_filter_kernel(device_, zero_, module, "lattice_compute_zero");
  load_filter_kernel(device_, splat_, module, "lattice_compute_splat");
  load_filter_kernel(device_, blur_sums_, module, "lattice_compute_blur_sums");
  load_filter_kernel(device_, blur_, module, "lattice_compute_blur");
  load_filter_kernel(device_, slice_, module, "lattice_compute_slice");
}

void DeviceLatticeSums::make_room(const FilterJob& job, DeviceLattice& lattice, const RasterLayout& layout) {
  const auto sums = [&] {
    return Size{lattice.vertex_room() + 1, 4 * portable::channel_groups(layout.channels)}.area();
  };
  const std::size_t energy_bytes = pixel_blocks(layout) * sizeof(float);
  const std::size_t share_bytes =
      lattice_passes(job, lattice.corners()).size() > 1 ? packed_size(in_floats(layout)) : 0;
  if (sums_[0].size() >= sums() * sizeof(std::int64_t) && sums_[1].size() >= sums() * sizeof(float) &&
      energies_.size() >= energy_bytes && shares_.size() >= share_bytes)
    return;
  // Replacing a buffer synchronizes the device.
  lattice.confirm();
  device_.reserve(energies_, energy_bytes);
  device_.reserve(shares_, share_bytes);
  lattice.reserve_for_vertices(sums_[0], sums() * sizeof(std::int64_t));
  lattice.reserve_for_vertices(sums_[1], sums() * sizeof(float));
}

void DeviceLatticeSums::run_pass(LatticePass pass, DeviceLattice& lattice, const DeviceRaster& values,
                                 portable::SplatScale scale, const DeviceRaster& out) {
  const int groups = portable::channel_groups(out.layout.channels);
  const int blocks = pixel_blocks(out.layout);
  const StridingGrid grid(lattice.vertex_room() + 1);
  const auto by_vertex = [&](std::size_t bytes_per_sum, std::size_t more) {
    return lattice.moving({grid.blocks, groups}, LatticeCost::per_vertex(bytes_per_sum * 4 * groups + more));
  };
  constexpr std::size_t kNeighbourBytes = 2 * sizeof(int);
  const std::size_t corner_bytes =
      (sizeof(int) + sizeof(float)) * out.layout.width * out.layout.height * pass.corners;
  device_.launch(zero_, by_vertex(sizeof(std::int64_t), 0), sums_[0].device(), lattice.counts(),
                 grid.stride());
  device_.launch(splat_,
                 lattice.moving({blocks, groups}, {stored_bytes(values.layout) + corner_bytes,
                                                   2 * sizeof(std::int64_t) * (out.layout.channels + 1)}),
                 values.data, values.layout, lattice.corner_vertices(), lattice.corner_weights(),
                 lattice.counts(), sums_[0].device(), scale, pass.corners);
  device_.launch(blur_sums_, by_vertex(sizeof(std::int64_t) + sizeof(float), kNeighbourBytes),
                 sums_[0].device(), sums_[1].device(), lattice.neighbours(), lattice.counts(), scale,
                 out.layout.channels, portable::blur_axis(pass, 0), grid.stride());
  for (int turn = 1; turn < pass.corners; ++turn) {
    device_.launch(blur_, by_vertex(2 * sizeof(float), kNeighbourBytes), sums_[turn % 2].device(),
                   sums_[1 - turn % 2].device(), lattice.neighbours(), lattice.counts(),
                   portable::blur_axis(pass, turn), grid.stride());
  }
  const std::size_t sliced_bytes = corner_bytes + stored_bytes(out.layout) +
                                   (portable::needs_values(pass) ? stored_bytes(values.layout) : 0) +
                                   (pass.with_energy ? blocks * sizeof(float) : 0);
  device_.launch(slice_, lattice.moving({blocks}, {sliced_bytes, 4 * sizeof(float) * groups}), values.data,
                 values.layout, lattice.corner_vertices(), lattice.corner_weights(), lattice.counts(),
                 sums_[0].device(), out.data, out.layout, energies_.device(), pass);
}

void DeviceLatticeSums::run_passes(const FilterJob& job, DeviceLattice& lattice, DeviceRaster values,
                                   float largest, const DeviceRaster& out) {
  const double pixels = static_cast<double>(out.layout.width) * out.layout.height;
  portable::SplatScale scale{scale_for(largest * pixels), scale_for(pixels)};
  for (const LatticePass& pass : lattice_passes(job, lattice.corners())) {
    if (pass.output != portable::kSliceShares) {
      run_pass(pass, lattice, values, scale, out);
      continue;
    }
    const DeviceRaster shares{shares_.device(), in_floats(out.layout)};
    run_pass(pass, lattice, values, scale, shares);
    values = shares;
    scale.values = scale_for(largest * kMostShares);
  }
}

void DeviceLatticeSums::launch(const FilterJob& job, DeviceLattice& lattice, const DeviceRaster& values,
                               float largest, const DeviceRaster& out) {
  load_kernels();
  do {
    make_room(job, lattice, out.layout);
    run_passes(job, lattice, values, largest, out);
  } while (!lattice.confirm());
  if (!job.with_energy) return;
  energy_counts_.launching() = pixel_blocks(out.layout);
  const std::size_t bytes = pixel_blocks(out.layout) * sizeof(float);
  device_.download(reserve(device_, known_energies_, bytes), energies_, bytes, kFilterStage, kDownloadEnergy);
}

double DeviceLatticeSums::energy() const {
  const float* energies = known_energies_.finished().host<float>();
  return std::accumulate(energies, energies + energy_counts_.finished(), 0.0);
}

}  // namespace phaselens
