#include "core/ops/filter/compute/lattice_loops.h"

#include <algorithm>

#include "core/base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/filter/compute/lattice_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace phaselens::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int kRun = ShortRows::kLength;
constexpr int kColorCorners = portable::kMostCorners;
constexpr int kGreyCorners = 4;

// Twice round, so that they can be read from any start.
template <int kCorners>
constexpr auto kRanks = [] {
  std::array<int, 2 * kCorners> ranks{};
  for (int i = 0; i < 2 * kCorners; ++i) ranks[i] = i % kCorners;
  return ranks;
}();

// The first loop is for the compiler to vectorise; the second follows each simplex's own path.
template <int kCorners>
void embed(const LatticePlan& shared_plan, PixelRun run, const ShortRows& colors, LatticeKey* keys,
           Corner* corners) {
  LatticePlan plan = shared_plan;
  plan.dimensions = kCorners - 1;
  std::array<LatticeKey, kRun> first_keys;
  std::array<int, kRun> first_ranks;
  std::array<std::array<int, kRun>, kCorners> axes;
  std::array<std::array<float, kRun>, kCorners> weights;
  for (int i = 0; i < run.count; ++i) {
    portable::Simplex simplex;
    portable::find_simplex(plan, run.x + i, run.y,
                           {colors.channels[0][i], colors.channels[1][i], colors.channels[2][i]}, &simplex);
    first_keys[i] = simplex.first_key;
    first_ranks[i] = static_cast<unsigned>(simplex.first_rank) % kCorners;
    int above = portable::whole_fraction(plan.fraction_bits);
    HWY_UNROLL(6)
    for (int corner = 0; corner < kCorners; ++corner) {
      const int below = corner + 1 < kCorners ? simplex.fractions[corner] : 0;
      weights[corner][i] = portable::weight_between(above, below, plan.fraction_bits);
      axes[corner][i] = portable::axis_of(below);
      above = below;
    }
  }
  for (int i = 0; i < run.count; ++i, keys += kCorners, corners += kCorners) {
    const int* ranks = &kRanks<kCorners>[first_ranks[i]];
    LatticeKey key = first_keys[i];
    for (int corner = 0; corner < kCorners; ++corner) {
      keys[ranks[corner]] = key;
      corners[ranks[corner]].weight = weights[corner][i];
      if (corner + 1 < kCorners) key += shared_plan.steps[axes[corner][i]];
    }
  }
}

// A group's values, with the channel of ones where it falls in that group.
void load_group(const Raster& values, PixelRun run, int group, ShortRows& rows) {
  load_run(values, run, 4 * group, rows.rows());
  for (int i = values.layout.channels - 4 * group; i < 4; ++i)
    std::fill_n(rows.channels[i].data(), run.count, 4 * group + i == values.layout.channels ? 1.0F : 0.0F);
}

// Calls body(run, its corners) over the rows.
template <int kCorners, class Body>
HWY_INLINE void for_runs(const LatticeRows& rows, const Body& body) {
  const int width = rows.values.layout.width;
  for (int y = rows.top; y < rows.bottom; ++y) {
    for (int x = 0; x < width; x += kRun)
      body(PixelRun{x, y, std::min(kRun, width - x)},
           rows.corners + (std::ptrdiff_t{y} * width + x) * kCorners);
  }
}

template <int kCorners>
void splat(const LatticeRows& rows, Quad* sums) {
  const std::ptrdiff_t groups = portable::channel_groups(rows.values.layout.channels);
  ShortRows values;
  std::array<Quad, kRun> quads;
  for_runs<kCorners>(rows, [&](PixelRun run, const Corner* corners) HWY_ATTR {
    for (int group = 0; group < groups; ++group) {
      load_group(rows.values, run, group, values);
      auto* interleaved = reinterpret_cast<float*>(quads.data());
      for (std::ptrdiff_t i = 0; i < run.count; ++i) {
        for (int channel = 0; channel < 4; ++channel)
          interleaved[4 * i + channel] = values.channels[channel][i];
      }
      Quad* own = sums + group;
      const Corner* corner = corners;
      for (int i = 0; i < run.count; ++i) {
        const Quad value = quads[i];
        for (int rank = 0; rank < kCorners; ++rank, ++corner)
          own[corner->vertex * groups] += corner->weight * value;
      }
    }
  });
}

void blur(const Neighbours* neighbours, int begin, int end, std::ptrdiff_t groups, const Quad* from,
          Quad* to) {
  const auto sweep = [&](std::ptrdiff_t stride) HWY_ATTR {
    for (int vertex = begin; vertex < end; ++vertex) {
      const Quad* before = from + neighbours[vertex].before * stride;
      const Quad* after = from + neighbours[vertex].after * stride;
      for (int i = 0; i < stride; ++i)
        to[vertex * stride + i] = from[vertex * stride + i] + 0.5F * (before[i] + after[i]);
    }
  };
  groups == 1 ? sweep(1) : sweep(groups);
}

template <int kCorners>
void gather(const Corner* corner, int count, const Quad* blurred, std::ptrdiff_t groups, float gain,
            ShortRows& sums) {
  std::array<Quad, kRun> quads;
  for (int i = 0; i < count; ++i) {
    Quad sum{};
    for (int rank = 0; rank < kCorners; ++rank, ++corner)
      sum += corner->weight * blurred[corner->vertex * groups];
    quads[i] = sum;
  }
  const auto* interleaved = reinterpret_cast<const float*>(quads.data());
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    for (int channel = 0; channel < 4; ++channel)
      sums.channels[channel][i] = gain * interleaved[4 * i + channel];
  }
}

// Turns a channel's sums into its output, and gives its energy.
float finish_channel(LatticePass pass, int count, const float* HWY_RESTRICT values,
                     const float* HWY_RESTRICT weights, float* HWY_RESTRICT sums) {
  const hn::CappedTag<float, 16> d;
  auto energy = hn::Zero(d);
  if (pass.with_energy) {
    std::array<float, kRun> terms{};
    for (int i = 0; i < count; ++i) terms[i] = portable::energy_term(pass, values[i], sums[i], weights[i]);
    for (int i = 0; i < count; i += hn::MaxLanes(d)) energy = hn::Add(energy, hn::LoadU(d, &terms[i]));
  }
  for (int i = 0; i < count; ++i) sums[i] = portable::sliced_value(pass, values[i], sums[i], weights[i]);
  return hn::GetLane(hn::SumOfLanes(d, energy));
}

template <int kCorners>
double slice(const LatticeRows& rows, const Quad* blurred, const RasterLayout& layout, void* out) {
  const LatticePass pass = rows.pass;
  const int groups = portable::channel_groups(layout.channels);
  ShortRows values;
  ShortRows sums;
  std::array<float, kRun> weights;
  double energy = 0;
  for_runs<kCorners>(rows, [&](PixelRun run, const Corner* corners) HWY_ATTR {
    // The last group holds the weights, which all the others need.
    for (int group = groups - 1; group >= 0; --group) {
      gather<kCorners>(corners, run.count, blurred + group, groups, portable::slice_gain(pass), sums);
      if (group == groups - 1) weights = sums.channels[layout.channels % 4];
      if (portable::needs_values(pass)) load_run(rows.values, run, 4 * group, values.rows());
      for (int i = 0; i < std::min(4, layout.channels - 4 * group); ++i)
        energy += finish_channel(pass, run.count, values.channels[i].data(), weights.data(),
                                 sums.channels[i].data());
      store_run(layout, out, run, 4 * group, sums.rows());
    }
  });
  return energy;
}

auto pick_embed(int corners) { return corners == kColorCorners ? embed<kColorCorners> : embed<kGreyCorners>; }
auto pick_splat(int corners) { return corners == kColorCorners ? splat<kColorCorners> : splat<kGreyCorners>; }
auto pick_slice(int corners) { return corners == kColorCorners ? slice<kColorCorners> : slice<kGreyCorners>; }

}  // namespace
}  // namespace phaselens::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phaselens {

void embed_run(const LatticePlan& plan, const Raster& guide, PixelRun run, ShortRows& scratch,
               LatticeKey* keys, Corner* corners) {
  load_run(guide, run, 0, scratch.rows());
  PHASELENS_SIMD_DISPATCH(pick_embed)(plan.dimensions + 1)(plan, run, scratch, keys, corners);
}

void splat_rows(const LatticeRows& rows, Quad* sums) {
  PHASELENS_SIMD_DISPATCH(pick_splat)(rows.pass.corners)(rows, sums);
}

void blur_vertices(const Neighbours* neighbours, int begin, int end, int groups, const Quad* from, Quad* to) {
  PHASELENS_SIMD_DISPATCH(blur)(neighbours, begin, end, groups, from, to);
}

double slice_rows(const LatticeRows& rows, const Quad* blurred, const RasterLayout& layout, void* out) {
  return PHASELENS_SIMD_DISPATCH(pick_slice)(rows.pass.corners)(rows, blurred, layout, out);
}

}  // namespace phaselens
#endif
