#include "core/ops/filter/compute/cpu_lattice_sums.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace phaselens {
namespace {

const Activity kSplat{Phase::kernel, "filter", "lattice_compute_splat"};
const Activity kBlur{Phase::kernel, "filter", "lattice_compute_blur"};
const Activity kSlice{Phase::kernel, "filter", "lattice_compute_slice"};

constexpr int kSliceRows = 8;
// 13 MB of corners. Reading more back from beyond the cache is no quicker than finding them again.
constexpr std::size_t kMostKeptRuns = 1024;
constexpr int kVertexGrain = 8192;
// Pixels for each vertex of a private copy, below which clearing and adding up the copy costs too much.
constexpr int kPixelsPerCopiedVertex = 4;

LatticeRows rows_of(const LatticeRows& all, int piece, int height) {
  return {all.lattice,
          all.guide,
          all.values,
          all.pass,
          all.kept,
          piece * height,
          std::min((piece + 1) * height, all.bottom)};
}

// It decides the order of the sums, so it must not follow the threads. A power of two shares out evenly.
int affordable_copies(const Lattice& lattice, Size picture) {
  const std::size_t copies = picture.area() / kPixelsPerCopiedVertex / (lattice.vertices + 1);
  return static_cast<int>(std::bit_floor(std::clamp<std::size_t>(copies, 1, 64)));
}

// A missing link is written to a local, by arithmetic: a branch would go wrong too often.
void reverse_links(const int* after, int begin, int end, int* before) {
  int nowhere = 0;
  const std::array<int*, 2> targets{before, &nowhere};
  for (int vertex = begin; vertex < end; ++vertex) targets[after[vertex] == 0][after[vertex]] = vertex;
}

}  // namespace

// With few vertices, each band of rows splats into a copy of its own. With many, bands so tall that only
// neighbours share vertices take turns: first the even ones, then the odd.
void CpuLatticeSums::splat(const LatticeRows& all, double sigma_space) {
  const ScopedSpan span(recorder_, kSplat);
  const int pitch = all.lattice.pitch;
  const std::size_t groups = portable::channel_groups(all.values.layout.channels);
  const std::size_t quads = pitch * groups;
  const int affordable = affordable_copies(all.lattice, all.values.size());
  Quad* sums = sums_[0].data();
  if (affordable < 2) {
    pool_.for_ranges(pitch, 4 * kVertexGrain, [&](int begin, int end) {
      std::fill(sums + begin * groups, sums + end * groups, Quad{});
    });
    const auto height = static_cast<int>(std::clamp(2.1 * sigma_space + 1, 8.0, all.bottom + 8.0));
    for (const int turn : {0, 1}) {
      pool_.for_ranges((divide_up(all.bottom, height) + 1 - turn) / 2, 1,
                       [&](int pair, int) { splat_rows(rows_of(all, 2 * pair + turn, height), sums); });
    }
    return;
  }
  const int height = divide_up(all.bottom, affordable);
  const int copies = divide_up(all.bottom, height);
  pool_.for_ranges(copies, 1, [&](int copy, int) {
    std::fill_n(sums + copy * quads, quads, Quad{});
    splat_rows(rows_of(all, copy, height), sums + copy * quads);
  });
  pool_.for_ranges(pitch, kVertexGrain / 4, [&](int begin, int end) {
    for (int copy = 1; copy < copies; ++copy) {
      for (std::size_t i = begin * groups; i < end * groups; ++i) sums[i] += sums[copy * quads + i];
    }
  });
}

void CpuLatticeSums::blur(const Lattice& lattice, LatticePass pass, int groups) {
  const ScopedSpan span(recorder_, kBlur);
  const auto after = [&](int turn) { return lattice.after(portable::blur_axis(pass, turn)); };
  for (int turn = -1; turn < pass.corners; ++turn) {
    const int now = turn & 1;
    pool_.for_ranges(lattice.pitch, kVertexGrain, [&](int begin, int end) {
      if (turn >= 0)
        blur_vertices({after(turn), before_[now].data(), groups, sums_[now].data(), sums_[1 - now].data()},
                      begin, end);
      if (turn + 1 < pass.corners) reverse_links(after(turn + 1), begin, end, before_[1 - now].data());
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

double CpuLatticeSums::apply(const FilterJob& job, const Lattice& lattice, const FilterInput& input,
                             const RasterLayout& layout, void* out) {
  const Raster& values = input.filtered();
  const std::size_t pixels = values.size().area();
  const int groups = portable::channel_groups(layout.channels);
  reserve_for_vertices(sums_[0], Size{lattice.pitch, affordable_copies(lattice, values.size())}.area(),
                       groups, pixels, recorder_);
  reserve_for_vertices(sums_[1], lattice.pitch, groups, pixels, recorder_);
  for (ScratchArray<int>& before : before_) reserve_for_vertices(before, lattice.pitch, 1, pixels, recorder_);
  energies_.reserve(layout.height, recorder_);
  const std::size_t runs = Size{divide_up(layout.width, ShortRows::kLength), layout.height}.area();
  if (runs <= kMostKeptRuns) kept_corners_.reserve(runs, recorder_);
  CornerRun* const kept = runs <= kMostKeptRuns ? kept_corners_.data() : nullptr;

  double energy = 0;
  Raster source = values;
  for (const LatticePass& pass : lattice_passes(job, lattice.corners())) {
    const LatticeRows all{lattice, input.guide, source, pass, kept, 0, layout.height};
    splat(all, job.sigma_space);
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
