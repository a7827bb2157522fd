#include "core/ops/filter/compute/cpu_bilateral.h"

#include <algorithm>

#include "core/base/simd.h"
#include "core/ops/filter/compute/raster_rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/filter/compute/cpu_bilateral.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/ops/filter/compute/bilateral_tile.h"

// Two pixels weigh each other equally, so each pair's weight is computed once: a row gathers from the rows
// below it, and keeps the weights, by which those rows then gather from it.

HWY_BEFORE_NAMESPACE();
namespace phaselens::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, BilateralRows::kAlignment>;
using Vector = hn::Vec<Floats>;

constexpr int kLanes = static_cast<int>(hn::MaxLanes(Floats()));

// For powers of at most 0, to 3 parts in a million. The floor keeps clear of slow subnormal numbers.
HWY_INLINE Vector two_to_the(Vector power) {
  const Floats d;
  const hn::RebindToSigned<Floats> bits;
  const Vector rounder = hn::Set(d, 0x1.8p23F);
  const Vector bounded = hn::Max(power, hn::Set(d, -80));
  const Vector whole = hn::Add(bounded, rounder);
  const Vector rest = hn::Sub(bounded, hn::Sub(whole, rounder));
  Vector series = hn::MulAdd(rest, hn::Set(d, 0.0095701019F), hn::Set(d, 0.0559178603F));
  series = hn::MulAdd(rest, series, hn::Set(d, 0.2402474483F));
  series = hn::MulAdd(rest, series, hn::Set(d, 0.6931218147F));
  series = hn::MulAdd(rest, series, hn::Set(d, 0.9999992614F));
  return hn::BitCast(d, hn::Add(hn::BitCast(bits, series), hn::ShiftLeft<23>(hn::BitCast(bits, whole))));
}

// One vector of pixels, of one or three channels.
template <int kChannels>
struct Pixels {
  Vector first;
  Vector second;
  Vector third;

  static HWY_INLINE Pixels load(const float* at, std::ptrdiff_t pitch) {
    const Floats d;
    if (kChannels == 1) return {hn::LoadU(d, at), hn::Zero(d), hn::Zero(d)};
    return {hn::LoadU(d, at), hn::LoadU(d, at + pitch), hn::LoadU(d, at + 2 * pitch)};
  }

  HWY_INLINE void store(float* at, std::ptrdiff_t pitch) const {
    hn::StoreU(first, Floats(), at);
    if (kChannels == 1) return;
    hn::StoreU(second, Floats(), at + pitch);
    hn::StoreU(third, Floats(), at + 2 * pitch);
  }

  HWY_INLINE void add(Vector weight, const Pixels& other) {
    first = hn::MulAdd(weight, other.first, first);
    second = hn::MulAdd(weight, other.second, second);
    third = hn::MulAdd(weight, other.third, third);
  }

  HWY_INLINE Vector distance_to(const Pixels& other) const {
    const Vector one = hn::AbsDiff(first, other.first);
    if (kChannels == 1) return one;
    return hn::Add(hn::Add(one, hn::AbsDiff(second, other.second)), hn::AbsDiff(third, other.third));
  }
};

// The pairs between row y and the row dy below it. Without a guide, kGuideChannels is 0.
template <int kGuideChannels, int kChannels>
void weigh_rows(const BilateralTile& tile, const BilateralRows& rows, int y, int dy) {
  using Guide = Pixels<kGuideChannels == 0 ? kChannels : kGuideChannels>;
  using Values = Pixels<kChannels>;
  const Floats d;
  const std::ptrdiff_t pitch = rows.pitch();
  const int span = tile.span();
  const int last_dx = portable::half_chord(tile.plan.radius, dy);
  const int first_dx = dy == 0 ? 1 : -last_dx;
  const Vector color_gain = hn::Set(d, tile.plan.color_gain);
  float* space_terms = rows.space_terms();
  float* weights = rows.weights();
  for (int dx = first_dx; dx <= last_dx; ++dx) space_terms[dx] = tile.plan.space_gain * (dx * dx + dy * dy);

  const BilateralRows::Row upper = rows.row(y);
  const BilateralRows::Row lower = rows.row(y + dy);
  for (int x = 0; x < span; x += kLanes) {
    const Guide own = Guide::load(upper.guide + x, pitch);
    Values sums = Values::load(upper.sums + x, pitch);
    Vector total = hn::LoadU(d, upper.total + x);
    for (std::ptrdiff_t dx = first_dx; dx <= last_dx; ++dx) {
      const float* other = lower.guide + x + dx;
      const Vector distance = own.distance_to(Guide::load(other, pitch));
      const Vector weight =
          two_to_the(hn::MulAdd(hn::Mul(distance, color_gain), distance, hn::Set(d, space_terms[dx])));
      sums.add(weight, Values::load(kGuideChannels == 0 ? other : lower.values + x + dx, pitch));
      total = hn::Add(total, weight);
      hn::StoreU(weight, d, weights + dx * pitch + x);
    }
    sums.store(upper.sums + x, pitch);
    hn::StoreU(total, d, upper.total + x);
  }
  for (int x = 0; x < span && y + dy < tile.bottom; x += kLanes) {
    Values sums = Values::load(lower.sums + x, pitch);
    Vector total = hn::LoadU(d, lower.total + x);
    for (std::ptrdiff_t dx = first_dx; dx <= last_dx; ++dx) {
      const Vector weight = hn::LoadU(d, weights + dx * pitch + x - dx);
      sums.add(weight, Values::load(upper.values + x - dx, pitch));
      total = hn::Add(total, weight);
    }
    sums.store(lower.sums + x, pitch);
    hn::StoreU(total, d, lower.total + x);
  }
}

auto pick_weigher(const FilterInput& input) {
  const bool is_grey = input.filtered().layout.channels == 1;
  if (!input.values) return is_grey ? weigh_rows<0, 1> : weigh_rows<0, 3>;
  if (input.guide.layout.channels == 1) return is_grey ? weigh_rows<1, 1> : weigh_rows<1, 3>;
  return is_grey ? weigh_rows<3, 1> : weigh_rows<3, 3>;
}

void load_reflected(const Raster& raster, const BilateralTile& tile, int y, float* row,
                    std::ptrdiff_t pitch) {
  const int width = raster.layout.width;
  const int begin = tile.left - tile.plan.radius;
  const int end = tile.right + tile.plan.radius;
  const int first = std::max(begin, 0);
  float* at_zero = row - begin;
  load_run(raster, {first, portable::reflect_index(y, raster.layout.height), std::min(end, width) - first}, 0,
           {at_zero + first, at_zero + first + pitch, at_zero + first + 2 * pitch});
  for (int channel = 0; channel < raster.layout.channels; ++channel, at_zero += pitch) {
    for (int x = begin; x < 0; ++x) at_zero[x] = at_zero[portable::reflect_index(x, width)];
    for (int x = width; x < end; ++x) at_zero[x] = at_zero[portable::reflect_index(x, width)];
  }
}

void start_row(const BilateralTile& tile, const BilateralRows& rows, int y) {
  const BilateralRows::Row row = rows.row(y);
  load_reflected(tile.input.guide, tile, y, row.guide, rows.pitch());
  if (tile.input.values) load_reflected(*tile.input.values, tile, y, row.values, rows.pitch());
  std::copy_n(row.values, tile.layout.channels * rows.pitch(), row.sums);
  std::fill_n(row.total, rows.pitch(), 1.0F);
}

void finish_row(const BilateralTile& tile, const BilateralRows& rows, int y) {
  const Floats d;
  const BilateralRows::Row row = rows.row(y);
  const std::ptrdiff_t pitch = rows.pitch();
  for (int x = 0, span = tile.span(); x < span; x += kLanes) {
    const Vector share = hn::Div(hn::Set(d, 1), hn::LoadU(d, row.total + x));
    for (float* sum = row.sums + x; sum < row.total; sum += pitch)
      hn::StoreU(hn::Mul(hn::LoadU(d, sum), share), d, sum);
  }
  float* inside = row.sums + tile.plan.radius;
  store_run(tile.layout, tile.out, {tile.left, y, tile.right - tile.left}, 0,
            {inside, inside + pitch, inside + 2 * pitch});
}

void filter_tile(const BilateralTile& tile, const BilateralRows& rows) {
  const auto weigh = pick_weigher(tile.input);
  const int radius = tile.plan.radius;
  for (int y = tile.top - radius; y < tile.top; ++y) start_row(tile, rows, y);
  for (int y = tile.top - radius; y < tile.bottom; ++y) {
    start_row(tile, rows, y + radius);
    for (int dy = std::max(0, tile.top - y); dy <= radius; ++dy) weigh(tile, rows, y, dy);
    if (y >= tile.top) finish_row(tile, rows, y);
  }
}

}  // namespace
}  // namespace phaselens::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phaselens {

void CpuBilateral::apply(const portable::BilateralPlan& plan, const FilterInput& input,
                         const RasterLayout& layout, void* out) {
  static const Activity kFilter{Phase::kernel, "filter", "bilateral"};
  // A small window's rows fit the first-level cache; a large one's tiles grow, to keep their margins cheap.
  const int tile_width = std::min(layout.width, std::max(256, 32 * plan.radius) - 2 * plan.radius);
  const int tile_height = std::max(96, 4 * plan.radius);
  const int across = divide_up(layout.width, tile_width);
  const int tiles = across * divide_up(layout.height, tile_height);
  const int workers = std::min(tiles, pool_.threads());
  const BilateralRows shape(input, plan.radius, tile_width);
  rows_.reserve(shape.floats() * workers, recorder_);

  const ScopedSpan span(recorder_, kFilter);
  const auto filter = PHASELENS_SIMD_DISPATCH(filter_tile);
  std::atomic<int> next = 0;
  pool_.for_ranges(workers, 1, [&](int worker, int) {
    const BilateralRows rows = shape.placed_at(&rows_[shape.floats() * worker]);
    for (int tile = next++; tile < tiles; tile = next++) {
      const int left = tile % across * tile_width;
      const int top = tile / across * tile_height;
      filter({plan, input, layout, out, left, top, std::min(left + tile_width, layout.width),
              std::min(top + tile_height, layout.height)},
             rows);
    }
  });
}

}  // namespace phaselens
#endif
