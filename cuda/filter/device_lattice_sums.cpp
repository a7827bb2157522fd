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

}  // namespace

void DeviceLatticeSums::make_room(const DeviceLattice& lattice, const RasterLayout& layout) {
  const KernelModule& module = lattice_compute_module();
  load_filter_kernel(device_, zero_, module, "lattice_compute_zero");
  load_filter_kernel(device_, splat_, module, "lattice_compute_splat");
  load_filter_kernel(device_, blur_sums_, module, "lattice_compute_blur_sums");
  load_filter_kernel(device_, blur_, module, "lattice_compute_blur");
  load_filter_kernel(device_, slice_, module, "lattice_compute_slice");
  const std::size_t sums =
      Size{lattice.most_vertices() + 1, 4 * portable::channel_groups(layout.channels)}.area();
  device_.reserve(sums_[0], sums * sizeof(std::int64_t));
  device_.reserve(sums_[1], sums * sizeof(float));
  const std::size_t energy_bytes = blocks_for_items(layout.width * layout.height) * sizeof(float);
  device_.reserve(energies_, energy_bytes);
  device_.reserve(known_energies_, energy_bytes, MemoryKind::pinned);
}

void DeviceLatticeSums::run_pass(LatticePass pass, const DeviceLattice& lattice, const DeviceRaster& values,
                                 portable::SplatScale scale, const DeviceRaster& out) {
  const int groups = portable::channel_groups(out.layout.channels);
  const int pixel_blocks = blocks_for_items(out.layout.width * out.layout.height);
  const StridingGrid grid(lattice.most_vertices() + 1);
  const auto by_vertex = [&](std::size_t bytes_per_sum) {
    return Blocks{grid.blocks, groups}.moving(0, 4 * groups * bytes_per_sum, lattice.vertex_counts());
  };
  const std::size_t corner_bytes =
      (sizeof(int) + sizeof(float)) * out.layout.width * out.layout.height * pass.corners;
  device_.launch(zero_, by_vertex(sizeof(std::int64_t)), sums_[0].device(), lattice.counts(), grid.stride());
  device_.launch(splat_, Blocks{pixel_blocks, groups}.moving(stored_bytes(values.layout) + corner_bytes),
                 values.data, values.layout, lattice.corner_vertices(), lattice.corner_weights(),
                 lattice.counts(), sums_[0].device(), scale, pass.corners);
  device_.launch(blur_sums_, by_vertex(sizeof(std::int64_t) + sizeof(float)), sums_[0].device(),
                 sums_[1].device(), lattice.neighbours(), lattice.counts(), scale, out.layout.channels,
                 portable::blur_axis(pass, 0), grid.stride());
  for (int turn = 1; turn < pass.corners; ++turn) {
    device_.launch(blur_, by_vertex(2 * sizeof(float)), sums_[turn % 2].device(),
                   sums_[1 - turn % 2].device(), lattice.neighbours(), lattice.counts(),
                   portable::blur_axis(pass, turn), grid.stride());
  }
  device_.launch(slice_, Blocks{pixel_blocks}.moving(corner_bytes + stored_bytes(out.layout)), values.data,
                 values.layout, lattice.corner_vertices(), lattice.corner_weights(), lattice.counts(),
                 sums_[0].device(), out.data, out.layout, energies_.device(), pass);
  if (!pass.with_energy) return;
  energy_count_ = pixel_blocks;
  device_.download(known_energies_, energies_, pixel_blocks * sizeof(float), kFilterStage, kDownloadEnergy);
}

void DeviceLatticeSums::launch(const FilterJob& job, const DeviceLattice& lattice, DeviceRaster values,
                               float largest, const DeviceRaster& out) {
  const Size size{out.layout.width, out.layout.height};
  make_room(lattice, out.layout);
  const auto pixels = static_cast<double>(size.area());
  portable::SplatScale scale{scale_for(largest * pixels), scale_for(pixels)};
  for (const LatticePass& pass : lattice_passes(job, lattice.corners())) {
    if (pass.output != portable::kSliceShares) {
      run_pass(pass, lattice, values, scale, out);
      continue;
    }
    const RasterLayout in_floats = plain_layout(size, out.layout.channels, portable::kFloatPlanes);
    device_.reserve(shares_, packed_size(in_floats));
    run_pass(pass, lattice, values, scale, {shares_.device(), in_floats});
    values = {shares_.device(), in_floats};
    scale.values = scale_for(largest * kMostShares);
  }
}

double DeviceLatticeSums::energy() const {
  return std::accumulate(known_energies_.host<float>(), known_energies_.host<float>() + energy_count_, 0.0);
}

}  // namespace phaselens
