#include "core/ops/depth/compute/plain_loops.h"
// The rules must come after it.
#include <algorithm>
#include <array>

#include "core/base/simd.h"
#include "core/ops/depth/compute/depth_passes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/depth/compute/spread_passes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace phaselens::HWY_NAMESPACE {
namespace {

using namespace portable;

namespace hn = hwy::HWY_NAMESPACE;

// Lets some of a neighbour's sums into a pixel's.
template <class Vector>
HWY_INLINE Vector let_in(Vector own, Vector neighbour, Vector link) {
  return hn::MulAdd(link, neighbour, hn::NegMulAdd(link, own, own));
}

// Of each pixel to the one on its left. Nothing passes the row's ends.
void link_across(const DepthWork& work, int y, int round, float* HWY_RESTRICT links) {
  const DepthPlan plan = work.plan;
  const unsigned* colors = work.guide.row(y);
  const float* gaps = work.gaps[0].row(y);
  const int padded_width = work.padded_width();
  for (int x = 0; x < padded_width; ++x) {
    const float spacing = local_spacing(gaps[x], plan);
    const float edge = edge_cost(color_contrast(colors[x], colors[x - 1]), spacing, plan);
    links[x] = link_strength(distance_cost(spacing), edge, round, 0);
  }
  links[0] = 0;
  std::fill(links + plan.width, links + padded_width + 1, 0.0F);
}

#if HWY_TARGET == HWY_SCALAR

void spread_across(DepthWork& work, const Band& band, int round) {
  float* links = band.row(0);
  const auto sweep = [](float& own, float neighbour, float link) {
    own = link * neighbour + (own - link * own);
  };
  for (int y = band.begin; y < band.end; ++y) {
    link_across(work, y, round, links);
    for (int x = 1; x < work.plan.width; ++x) {
      for (const ImageView<float>& sums : work.sums) sweep(sums.at(x, y), sums.at(x - 1, y), links[x]);
    }
    for (int x = work.plan.width - 1; x > 0; --x) {
      for (const ImageView<float>& sums : work.sums) sweep(sums.at(x - 1, y), sums.at(x, y), links[x]);
    }
  }
}

#else

// Each pixel waits for the one before it, so a vector holds a column of the sweep's rows.
using Column = hn::FixedTag<float, kSweptRows>;
using ColumnVector = hn::Vec<Column>;

HWY_INLINE void transpose(ColumnVector& a, ColumnVector& b, ColumnVector& c, ColumnVector& d) {
  const Column tag;
  const hn::Repartition<std::uint64_t, Column> pairs;
  const auto ab_left = hn::BitCast(pairs, hn::InterleaveLower(tag, a, b));
  const auto ab_right = hn::BitCast(pairs, hn::InterleaveUpper(tag, a, b));
  const auto cd_left = hn::BitCast(pairs, hn::InterleaveLower(tag, c, d));
  const auto cd_right = hn::BitCast(pairs, hn::InterleaveUpper(tag, c, d));
  a = hn::BitCast(tag, hn::InterleaveLower(pairs, ab_left, cd_left));
  b = hn::BitCast(tag, hn::InterleaveUpper(pairs, ab_left, cd_left));
  c = hn::BitCast(tag, hn::InterleaveLower(pairs, ab_right, cd_right));
  d = hn::BitCast(tag, hn::InterleaveUpper(pairs, ab_right, cd_right));
}

// Four vectors, `stride` apart.
HWY_INLINE void load_square(const float* from, std::ptrdiff_t stride, ColumnVector& a, ColumnVector& b,
                            ColumnVector& c, ColumnVector& d) {
  a = hn::LoadU(Column(), from);
  b = hn::LoadU(Column(), from + stride);
  c = hn::LoadU(Column(), from + 2 * stride);
  d = hn::LoadU(Column(), from + 3 * stride);
}

HWY_INLINE void store_square(ColumnVector a, ColumnVector b, ColumnVector c, ColumnVector d, float* to,
                             std::ptrdiff_t stride) {
  hn::StoreU(a, Column(), to);
  hn::StoreU(b, Column(), to + stride);
  hn::StoreU(c, Column(), to + 2 * stride);
  hn::StoreU(d, Column(), to + 3 * stride);
}

// The way there leaves each square of pixels transposed where it lay, and the way back turns it again.
void spread_across(DepthWork& work, const Band& band, int round) {
  const std::ptrdiff_t width = std::ptrdiff_t{divide_up(work.plan.width, kSweptRows)} * kSweptRows;
  const std::ptrdiff_t stride = work.sums[0].row(1) - work.sums[0].row(0);
  const std::ptrdiff_t plane_stride = work.sums[1].data - work.sums[0].data;
  const std::ptrdiff_t link_stride = band.row(1) - band.row(0);
  for (int i = 0; i < kSweptRows; ++i) link_across(work, band.begin + i, round, band.row(i));
  float* links = band.row(0);
  float* first_plane = work.sums[0].row(band.begin);

  std::array<std::array<float, kSweptRows>, kSumPlanes> carried{};
  ColumnVector link_a, link_b, link_c, link_d, a, b, c, d;
  for (std::ptrdiff_t x = 0; x < width; x += kSweptRows) {
    load_square(links + x, link_stride, link_a, link_b, link_c, link_d);
    transpose(link_a, link_b, link_c, link_d);
    store_square(link_a, link_b, link_c, link_d, links + x, link_stride);
    for (int plane = 0; plane < kSumPlanes; ++plane) {
      float* square = first_plane + plane * plane_stride + x;
      load_square(square, stride, a, b, c, d);
      transpose(a, b, c, d);
      a = let_in(a, hn::LoadU(Column(), carried[plane].data()), link_a);
      b = let_in(b, a, link_b);
      c = let_in(c, b, link_c);
      d = let_in(d, c, link_d);
      hn::StoreU(d, Column(), carried[plane].data());
      store_square(a, b, c, d, square, stride);
    }
  }
  link_a = hn::Zero(Column());
  for (std::ptrdiff_t x = width - kSweptRows; x >= 0; x -= kSweptRows) {
    const ColumnVector link_after = link_a;
    load_square(links + x, link_stride, link_a, link_b, link_c, link_d);
    for (int plane = 0; plane < kSumPlanes; ++plane) {
      float* square = first_plane + plane * plane_stride + x;
      load_square(square, stride, a, b, c, d);
      d = let_in(d, hn::LoadU(Column(), carried[plane].data()), link_after);
      c = let_in(c, d, link_d);
      b = let_in(b, c, link_c);
      a = let_in(a, b, link_b);
      hn::StoreU(a, Column(), carried[plane].data());
      transpose(a, b, c, d);
      store_square(a, b, c, d, square, stride);
    }
  }
}

#endif

// Of each pixel to the one above it, for both rounds.
HWY_NOINLINE void link_down(const unsigned* colors, const unsigned* above, const float* gaps, int count,
                            const DepthPlan plan, float* HWY_RESTRICT first, float* HWY_RESTRICT second) {
  for (int x = 0; x < count; ++x) {
    const float spacing = local_spacing(gaps[x], plan);
    const float distance = distance_cost(spacing);
    const float edge = edge_cost(color_contrast(colors[x], above[x]), spacing, plan);
    first[x] = link_strength(distance, edge, 0, 1);
    second[x] = link_strength(distance, edge, 1, 1);
  }
}

void spread_down(DepthWork& work, const Band& strip) {
  const int count = divide_up(strip.end - strip.begin, kWidestVector) * kWidestVector;
  const int height = work.plan.height;
  const std::ptrdiff_t stride = work.sums[0].row(1) - work.sums[0].row(0);
  const std::ptrdiff_t plane_stride = work.sums[1].data - work.sums[0].data;
  const auto links_of = [&](int round, int y) HWY_ATTR {
    return strip.scratch->strip_links(round) + std::ptrdiff_t{y} * kStripColumns;
  };
  const auto let_row_in = [&](int y, std::ptrdiff_t from, const float* links) HWY_ATTR {
    const hn::CappedTag<float, kWidestVector> d;
    float* row = &work.sums[0].at(strip.begin, y);
    for (int x = 0; x < count; x += static_cast<int>(hn::Lanes(d))) {
      const auto link = hn::LoadU(d, links + x);
      for (int plane = 0; plane < kSumPlanes; ++plane) {
        float* own = row + plane * plane_stride + x;
        hn::Store(let_in(hn::Load(d, own), hn::Load(d, own + from), link), d, own);
      }
    }
  };
  // The processor does not foresee rows that lie so far apart.
  const auto prefetch_row = [&](int y) HWY_ATTR {
    for (int x = strip.begin; x < strip.end; x += kWidestVector) {
      __builtin_prefetch(&work.guide.at(x, y));
      __builtin_prefetch(&work.gaps[0].at(x, y));
      for (const ImageView<float>& sums : work.sums) __builtin_prefetch(&sums.at(x, y));
    }
  };
  constexpr int kRowsAhead = 3;
  for (int round = 0; round < kSpreadRounds; ++round) {
    for (int y = 1; y < height; ++y) {
      if (round == 0) {
        prefetch_row(std::min(y + kRowsAhead, height - 1));
        link_down(&work.guide.at(strip.begin, y), &work.guide.at(strip.begin, y - 1),
                  &work.gaps[0].at(strip.begin, y), count, work.plan, links_of(0, y), links_of(1, y));
      }
      let_row_in(y, -stride, links_of(round, y));
    }
    for (int y = height - 1; y > 0; --y) let_row_in(y - 1, stride, links_of(round, y));
  }
}

SpreadPasses passes() { return {spread_across, spread_down}; }

}  // namespace
}  // namespace phaselens::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phaselens {

SpreadPasses spread_passes() { return PHASELENS_SIMD_DISPATCH(passes)(); }

}  // namespace phaselens
#endif
