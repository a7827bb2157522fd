#include "core/ops/filter/compute/cpu_lattice_sums.h"

#include <algorithm>
#include <numeric>

namespace phaselens {
namespace {

const Activity kSplat{Phase::kernel, "filter", "lattice_compute_splat"};
const Activity kBlur{Phase::kernel, "filter", "lattice_compute_blur"};
const Activity kSlice{Phase::kernel, "filter", "lattice_compute_slice"};

constexpr int kSliceRows = 8;
constexpr int kVertexGrain = 8192;
// Pixels for each vertex of a private copy, below which clearing and adding up the copy costs too much.
constexpr int kPixelsPerCopiedVertex = 4;

LatticeRows rows_of(const LatticeRows& all, int piece, int height) {
  return {all.corners, all.values, all.pass, piece * height, std::min((piece + 1) * height, all.bottom)};
}

}  // namespace

// With few vertices, each band of rows splats into a copy of its own. With many, bands so tall that only
// neighbours share vertices take turns: first the even ones, then the odd.
void CpuLatticeSums::splat(const LatticeRows& all, int vertices, double sigma_space) {
  const ScopedSpan span(recorder_, kSplat);
  const std::size_t quads = Size{vertices + 1, portable::channel_groups(all.values.layout.channels)}.area();
  const auto affordable =
      static_cast<int>(all.values.size().area() / kPixelsPerCopiedVertex / (vertices + 1));
  Quad* sums = sums_[0].data();
  if (affordable < 2) {
    std::fill_n(sums, quads, Quad{});
    const auto height = static_cast<int>(std::clamp(2.1 * sigma_space + 1, 8.0, all.bottom + 8.0));
    for (const int turn : {0, 1}) {
      pool_.for_ranges((divide_up(all.bottom, height) + 1 - turn) / 2, 1,
                       [&](int pair, int) { splat_rows(rows_of(all, 2 * pair + turn, height), sums); });
    }
    return;
  }
  const int height = divide_up(all.bottom, std::min(affordable, 64));
  const int copies = divide_up(all.bottom, height);
  pool_.for_ranges(copies, 1, [&](int copy, int) {
    std::fill_n(sums + copy * quads, quads, Quad{});
    splat_rows(rows_of(all, copy, height), sums + copy * quads);
  });
  const std::size_t groups = quads / (vertices + 1);
  pool_.for_ranges(vertices + 1, kVertexGrain / 4, [&](int begin, int end) {
    for (int copy = 1; copy < copies; ++copy) {
      for (std::size_t i = begin * groups; i < end * groups; ++i) sums[i] += sums[copy * quads + i];
    }
  });
}

void CpuLatticeSums::blur(const Lattice& lattice, LatticePass pass, int groups) {
  const ScopedSpan span(recorder_, kBlur);
  for (int turn = 0; turn < pass.corners; ++turn) {
    pool_.for_ranges(lattice.vertices + 1, kVertexGrain, [&](int begin, int end) {
      blur_vertices(lattice.along(portable::blur_axis(pass, turn)), begin, end, groups,
                    sums_[turn % 2].data(), sums_[1 - turn % 2].data());
    });
  }
}

double CpuLatticeSums::slice(const LatticeRows& all, const RasterLayout& layout, void* out) {
  const ScopedSpan span(recorder_, kSlice);
  const int bands = divide_up(all.bottom, kSliceRows);
  pool_.for_ranges(bands, 1, [&](int band, int) {
    energies_[band] = slice_rows(rows_of(all, band, kSliceRows), sums_[0].data(), layout, out);
  });
  return std::accumulate(energies_.data(), energies_.data() + bands, 0.0);
}

double CpuLatticeSums::apply(const FilterJob& job, const Lattice& lattice, const Raster& values,
                             const RasterLayout& layout, void* out) {
  const std::size_t pixels = values.size().area();
  const int groups = portable::channel_groups(layout.channels);
  const std::size_t vertices = lattice.vertices + 1;
  for (ScratchArray<Quad>& sums : sums_) {
    // With room to spare, so that a clip's later frames seldom allocate.
    if (std::max(vertices, pixels / kPixelsPerCopiedVertex) * groups > sums.size())
      sums.reserve(std::max({vertices * 3 / 2, pixels, std::size_t{1} << 18}) * groups, recorder_);
  }
  energies_.reserve(layout.height, recorder_);

  double energy = 0;
  Raster source = values;
  for (const LatticePass& pass : lattice_passes(job, lattice.corners_per_pixel)) {
    const LatticeRows all{lattice.corners.data(), source, pass, 0, layout.height};
    splat(all, lattice.vertices, job.sigma_space);
    blur(lattice, pass, groups);
    if (pass.output != portable::kSliceShares) {
      energy += slice(all, layout, out);
      continue;
    }
    const RasterLayout in_floats = plain_layout(values.size(), layout.channels, portable::kFloatPlanes);
    shares_.reserve(pixels * layout.channels, recorder_);
    energy += slice(all, in_floats, shares_.data());
    source = packed_raster(in_floats, shares_.data());
  }
  return energy;
}

}  // namespace phaselens
