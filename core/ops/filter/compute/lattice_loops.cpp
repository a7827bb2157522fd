#include "core/ops/filter/compute/lattice_loops.h"

#include <algorithm>
#include <utility>

#include "core/base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/filter/compute/lattice_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/ops/filter/compute/vector_blocks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace phaselens::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int kRun = ShortRows::kLength;
constexpr int kColorCorners = portable::kMostCorners;
constexpr int kGreyCorners = 4;

template <int kCorners>
HWY_INLINE portable::Simplex simplex_at(LatticePlan plan, PixelRun run, const ShortRows& colors, int i) {
  plan.dimensions = kCorners - 1;
  portable::Simplex simplex;
  portable::find_simplex(plan, run.x + i, run.y,
                         {colors.channels[0][i], colors.channels[1][i], colors.channels[2][i]}, &simplex);
  return simplex;
}

// For the compiler to vectorise, which is why a step is picked by masks and not from an array.
template <int kCorners, class Key>
void find_keys(const LatticePlan& shared_plan, PixelRun run, KeyRun<Key>& found) {
  const LatticePlan plan = shared_plan;
  for (int i = 0; i < run.count; ++i) {
    const portable::Simplex simplex = simplex_at<kCorners>(plan, run, found.colors, i);
    auto key = static_cast<Key>(simplex.first_key);
    found.keys[0][i] = key;
    found.keys[kCorners - 1][i] = key + static_cast<Key>(plan.steps[0]);
    HWY_UNROLL(4)
    for (int corner = 0; corner + 2 < kCorners; ++corner) {
      HWY_UNROLL(5)
      for (int axis = 1; axis < kCorners; ++axis)
        key += static_cast<Key>(plan.steps[axis]) &
               -static_cast<Key>(portable::axis_of(simplex.fractions[corner]) == axis);
      found.keys[corner + 1][i] = key;
    }
  }
}

// The first loop is for the compiler to vectorise; the others follow each simplex's own path.
template <int kCorners>
void find_corners(const Lattice& lattice, PixelRun run, const ShortRows& colors, const int* first_corners,
                  CornerRun& HWY_RESTRICT found) {
  const LatticePlan plan = lattice.plan;
  const auto pitch = static_cast<unsigned>(lattice.pitch);
  ByCorner<unsigned> axis_starts;
  for (int i = 0; i < run.count; ++i) {
    const portable::Simplex simplex = simplex_at<kCorners>(plan, run, colors, i);
    found.first_ranks[i] = simplex.first_rank;
    int above = portable::whole_fraction(plan.fraction_bits);
    HWY_UNROLL(6)
    for (int corner = 0; corner < kCorners; ++corner) {
      const int below = corner + 1 < kCorners ? simplex.fractions[corner] : 0;
      found.weights[corner][i] = portable::weight_between(above, below, plan.fraction_bits);
      if (corner + 2 < kCorners) axis_starts[corner][i] = portable::axis_of(below) * pitch;
      above = below;
    }
  }
  const int* links = lattice.links.data();

  HWY_UNROLL(4)
  for (int i = 0; i < run.count; ++i) {
    const int first = found.vertices[0][i] = first_corners[i];
    // The last corner lies along the diagonal from the first.
    found.vertices[kCorners - 1][i] = links[first];
    found.vertices[1][i] = links[axis_starts[0][i] + first];
  }
  for (int corner = 1; corner + 2 < kCorners; ++corner) {
    HWY_UNROLL(8)
    for (int i = 0; i < run.count; ++i)
      found.vertices[corner + 1][i] = links[axis_starts[corner][i] + found.vertices[corner][i]];
  }
}

// A group's values, with the channel of ones where it falls in that group.
void load_group(const Raster& values, PixelRun run, int group, ShortRows& rows) {
  load_run(values, run, 4 * group, rows.rows());
  for (int i = values.layout.channels - 4 * group; i < 4; ++i)
    std::fill_n(rows.channels[i].data(), run.count, 4 * group + i == values.layout.channels ? 1.0F : 0.0F);
}

// Calls body(run, its corners) over the rows. With `are_found`, the rows have kept them.
template <class Body>
HWY_INLINE void for_runs(const LatticeRows& rows, bool are_found, const Body& body) {
  const int width = rows.values.layout.width;
  CornerRun passing;
  ShortRows colors;
  for (int y = rows.top; y < rows.bottom; ++y) {
    for (int x = 0; x < width; x += kRun) {
      const PixelRun run{x, y, std::min(kRun, width - x)};
      CornerRun& corners = rows.kept == nullptr ? passing : rows.kept[y * divide_up(width, kRun) + x / kRun];
      prefetch_run(rows.values, {x, std::min(y + 1, rows.bottom - 1), run.count});
      if (!are_found) corners.find(rows.lattice, rows.guide, run, colors);
      body(run, corners);
    }
  }
}

// Calls body(groups), with a constant for the usual count.
template <class Body>
HWY_INLINE void with_groups(std::ptrdiff_t groups, const Body& body) {
  groups == 1 ? body(std::integral_constant<std::ptrdiff_t, 1>()) : body(groups);
}

template <int kCorners>
void splat(const LatticeRows& rows, Quad* sums) {
  const int groups = portable::channel_groups(rows.values.layout.channels);
  ShortRows values;
  std::array<Quad, kRun> quads;
  for_runs(rows, false, [&](PixelRun run, const CornerRun& corners) HWY_ATTR {
    for (int group = 0; group < groups; ++group) {
      load_group(rows.values, run, group, values);
      auto* interleaved = reinterpret_cast<float*>(quads.data());
      for (std::ptrdiff_t i = 0; i < run.count; ++i) {
        for (int channel = 0; channel < 4; ++channel)
          interleaved[4 * i + channel] = values.channels[channel][i];
      }
      with_groups(groups, [&, own = sums + group](auto stride) HWY_ATTR {
        for (std::ptrdiff_t i = 0; i < run.count; ++i) {
          // A simplex's corners are distinct, so all are read before any is written, and no load waits for a
          // store.
          std::array<Quad*, kCorners> at;
          std::array<Quad, kCorners> added;
          for (int corner = 0; corner < kCorners; ++corner) {
            at[corner] = own + corners.vertices[corner][i] * stride;
            added[corner] = *at[corner] + corners.weights[corner][i] * quads[i];
          }
          for (int corner = 0; corner < kCorners; ++corner) *at[corner] = added[corner];
        }
      });
    }
  });
}

void blur(BlurSweep sweep, int begin, int end) {
  with_groups(sweep.groups, [=](auto stride) HWY_ATTR {
    for (std::ptrdiff_t vertex = begin; vertex < end; ++vertex) {
      const Quad* before = sweep.from + std::exchange(sweep.before[vertex], 0) * stride;
      const Quad* after = sweep.from + sweep.after[vertex] * stride;
      for (int i = 0; i < stride; ++i)
        sweep.to[vertex * stride + i] = sweep.from[vertex * stride + i] + 0.5F * (before[i] + after[i]);
    }
  });
}

template <int kCorners>
void gather(const CornerRun& corners, int count, const Quad* blurred, int groups, float gain,
            ShortRows& sums) {
  with_groups(groups, [&](auto stride) HWY_ATTR {
    const auto vertex = [&](int corner, std::ptrdiff_t i) -> const Quad& {
      return blurred[corners.vertices[corner][i] * stride];
    };
    std::ptrdiff_t i = 0;
#if HWY_TARGET != HWY_SCALAR
    // A block of a vector holds a pixel's four channels, until they are transposed.
    const hn::CappedTag<float, 16> d;
    for (; i + std::ptrdiff_t{hn::MaxLanes(d)} <= count; i += hn::MaxLanes(d)) {
      hn::Vec<decltype(d)> pixels[4] = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
      for (int corner = 0; corner < kCorners; ++corner) {
        const auto weights = hn::Load(d, &corners.weights[corner][i]);
        const auto add = [&](int pixel, auto weight) HWY_ATTR {
          const auto block_at = [&](int block) {
            return reinterpret_cast<const float*>(&vertex(corner, i + 4 * block + pixel));
          };
          pixels[pixel] = hn::MulAdd(weight, blocks::load(d, block_at), pixels[pixel]);
        };
        add(0, hn::Broadcast<0>(weights));
        add(1, hn::Broadcast<1>(weights));
        add(2, hn::Broadcast<2>(weights));
        add(3, hn::Broadcast<3>(weights));
      }
      blocks::transpose(
          d, [&](int pixel) HWY_ATTR { return pixels[pixel]; },
          [&](int channel, auto sum)
              HWY_ATTR { hn::Store(hn::Mul(sum, hn::Set(d, gain)), d, &sums.channels[channel][i]); });
    }
#endif
    for (; i < count; ++i) {
      Quad sum{};
      for (int corner = 0; corner < kCorners; ++corner) sum += corners.weights[corner][i] * vertex(corner, i);
      for (int channel = 0; channel < 4; ++channel) sums.channels[channel][i] = gain * sum[channel];
    }
  });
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
  for_runs(rows, rows.kept != nullptr, [&](PixelRun run, const CornerRun& corners) HWY_ATTR {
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

template <class Key>
auto pick_key_finder(int corners) {
  return corners == kColorCorners ? find_keys<kColorCorners, Key> : find_keys<kGreyCorners, Key>;
}
auto pick_corner_finder(int corners) {
  return corners == kColorCorners ? find_corners<kColorCorners> : find_corners<kGreyCorners>;
}
auto pick_splat(int corners) { return corners == kColorCorners ? splat<kColorCorners> : splat<kGreyCorners>; }
auto pick_slice(int corners) { return corners == kColorCorners ? slice<kColorCorners> : slice<kGreyCorners>; }

}  // namespace
}  // namespace phaselens::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phaselens {

template <class Key>
void KeyRun<Key>::find(const LatticePlan& plan, const Raster& guide, PixelRun run) {
  count = run.count;
  load_run(guide, run, 0, colors.rows());
  PHASELENS_SIMD_DISPATCH(pick_key_finder<Key>)(plan.dimensions + 1)(plan, run, *this);
}

template struct KeyRun<std::uint32_t>;
template struct KeyRun<LatticeKey>;

void CornerRun::find(const Lattice& lattice, const Raster& guide, PixelRun run, ShortRows& colors) {
  load_run(guide, run, 0, colors.rows());
  const int* first_corners = &lattice.first_corners[Size{guide.layout.width, run.y}.area() + run.x];
  PHASELENS_SIMD_DISPATCH(pick_corner_finder)(lattice.corners())(lattice, run, colors, first_corners, *this);
}

void splat_rows(const LatticeRows& rows, Quad* sums) {
  PHASELENS_SIMD_DISPATCH(pick_splat)(rows.pass.corners)(rows, sums);
}

void blur_vertices(const BlurSweep& sweep, int begin, int end) {
  PHASELENS_SIMD_DISPATCH(blur)(sweep, begin, end);
}

double slice_rows(const LatticeRows& rows, const Quad* blurred, const RasterLayout& layout, void* out) {
  return PHASELENS_SIMD_DISPATCH(pick_slice)(rows.pass.corners)(rows, blurred, layout, out);
}

}  // namespace phaselens
#endif
