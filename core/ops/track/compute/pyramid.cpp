#include "core/ops/track/compute/pyramid.h"

#include <algorithm>

#include "core/base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/track/compute/pyramid.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace phaselens::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr int kStripWidth = 1024;  // output pixels whose column sums are held at once

using FourRows = std::array<const std::uint8_t*, 4>;

template <class Vector>
HWY_INLINE Vector binomial(Vector a, Vector b, Vector c, Vector d) {
  const Vector inner = hn::Add(b, c);
  return hn::Add(hn::Add(hn::Add(a, d), inner), hn::Add(inner, inner));
}

// Runs `at` over [0, count) in whole vectors, the last one overlapping. False if there is not even one.
template <class At>
HWY_INLINE bool cover(int count, int lanes, const At& at) {
  if (count < lanes) return false;
  for (int x = 0; x < count - lanes; x += lanes) at(x);
  at(count - lanes);
  return true;
}

void sum_columns(const FourRows& rows, int first, int count, std::uint16_t* sums) {
  const hn::ScalableTag<std::uint16_t> wide;
  const hn::Rebind<std::uint8_t, decltype(wide)> narrow;
  const bool done = cover(count, static_cast<int>(hn::Lanes(wide)), [&](int x) HWY_ATTR {
    const auto load = [&](int row)
                          HWY_ATTR { return hn::PromoteTo(wide, hn::LoadU(narrow, rows[row] + first + x)); };
    hn::StoreU(binomial(load(0), load(1), load(2), load(3)), wide, sums + x);
  });
  for (int x = 0; !done && x < count; ++x) {
    sums[x] = rows[0][first + x] + 3 * (rows[1][first + x] + rows[2][first + x]) + rows[3][first + x];
  }
}

void filter_sums(const std::uint16_t* sums, int count, std::uint8_t* out) {
  bool done = false;
#if HWY_TARGET != HWY_SCALAR
  const hn::ScalableTag<std::uint16_t> wide;
  const hn::Repartition<std::int32_t, decltype(wide)> pairs;
  const hn::Rebind<std::uint8_t, decltype(pairs)> narrow;
  done = cover(count, static_cast<int>(hn::Lanes(pairs)), [&](int x) HWY_ATTR {
    const auto load = [&](int tap) HWY_ATTR { return hn::LoadU(wide, sums + 2 * x + tap); };
    const auto all =
        hn::ShiftRight<6>(hn::Add(binomial(load(0), load(1), load(2), load(3)), hn::Set(wide, 32)));
    const auto even = hn::And(hn::BitCast(pairs, all), hn::Set(pairs, 0xFF));
    hn::StoreU(hn::DemoteTo(narrow, even), narrow, out + x);
  });
#endif
  for (int x = 0; !done && x < count; ++x) {
    out[x] = (sums[2 * x] + 3 * (sums[2 * x + 1] + sums[2 * x + 2]) + sums[2 * x + 3] + 32) >> 6;
  }
}

void halve_rows(const Plane& source, const ImageView<std::uint8_t>& half, int begin, int end) {
  std::array<std::uint16_t, 2 * kStripWidth + 4> sums{};
  for (int y = begin; y < end; ++y) {
    FourRows rows;
    for (int tap = 0; tap < 4; ++tap)
      rows[tap] = source.row(std::clamp(2 * y - 1 + tap, 0, source.height - 1));
    for (int x = 0; x < half.width; x += kStripWidth) {
      // sums[i] is column left + i; columns beyond the border repeat the edge.
      const int count = std::min(kStripWidth, half.width - x);
      const int left = 2 * x - 1;
      const int first = std::max(left, 0);
      const int last = std::min(left + 2 * count + 2, source.width);
      sum_columns(rows, first, last - first, sums.data() + first - left);
      sums[0] = sums[first - left];
      sums[last - left] = sums[last - left + 1] = sums[last - left - 1];
      filter_sums(sums.data(), count, half.row(y) + x);
    }
  }
}

}  // namespace phaselens::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phaselens {

Pyramid::Pyramid(Size picture) : level_count_(portable::pyramid_levels(picture.width, picture.height)) {
  storage_.resize(portable::level_offset(picture.width, picture.height, level_count_));
}

void Pyramid::build(const Frame& frame, ThreadPool& pool) {
  // Less than this many pixels is done sooner than another thread wakes.
  constexpr int kPixelsPerPiece = 1 << 17;
  const auto halve = PHASELENS_SIMD_DISPATCH(halve_rows);
  frame_ = frame;
  levels_[0] = frame.y;
  for (int level = 1; level < level_count_; ++level) {
    const int width = portable::level_side(frame.y.width, level);
    const ImageView<std::uint8_t> half{
        storage_.data() + portable::level_offset(frame.y.width, frame.y.height, level), width,
        portable::level_side(frame.y.height, level), width};
    pool.for_ranges(half.height, divide_up(kPixelsPerPiece, width),
                    [&](int begin, int end) { halve(levels_[level - 1], half, begin, end); });
    levels_[level] = half;
  }
}

}  // namespace phaselens
#endif
