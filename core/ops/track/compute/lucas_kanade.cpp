#include "core/ops/track/compute/lucas_kanade.h"

#include <algorithm>
#include <cstring>

#include "core/base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/track/compute/lucas_kanade.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace phaselens::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using portable::kLkWindow;
using portable::Point;
using portable::Sum4;

// A window is worked in columns as wide as a vector: one on AVX-512, two on AVX2.
using Floats = hn::CappedTag<float, kLkWindow>;
using Vector = hn::Vec<Floats>;

// A window's pixels, with one more all round for gradients and one more for interpolation.
class Patch {
 public:
  HWY_INLINE Patch(const Plane& level, Point centre) {
    const float floor_x = std::floor(centre.x);
    const float floor_y = std::floor(centre.y);
    fraction_ = {centre.x - floor_x, centre.y - floor_y};
    left = static_cast<int>(floor_x) - kLkWindow / 2;
    top = static_cast<int>(floor_y) - kLkWindow / 2;
    if (left >= 1 && top >= 1 && left - 1 + kSide <= level.width && top - 1 + kSide <= level.height) {
      origin_ = level.row(top) + left;
      stride_ = level.stride;
    } else {
      copy_repeating_border(level);
    }
  }

  // Row y, interpolated sideways only.
  HWY_INLINE Vector across(int x, int y) const {
    const std::uint8_t* pixels = origin_ + y * stride_ + x;
    const Vector near = load(pixels);
    return hn::MulAdd(hn::Sub(load(pixels + 1), near), hn::Set(Floats(), fraction_.x), near);
  }

  HWY_INLINE Vector down(Vector upper, Vector lower) const {
    return hn::MulAdd(hn::Sub(lower, upper), hn::Set(Floats(), fraction_.y), upper);
  }

  int left;
  int top;

 private:
  static constexpr int kSide = kLkWindow + 3;
  static constexpr int kCopyStride = 32;

  static HWY_INLINE Vector load(const std::uint8_t* pixels) {
    const hn::Rebind<std::uint8_t, Floats> bytes;
    const hn::Rebind<std::int32_t, Floats> integers;
    return hn::ConvertTo(Floats(), hn::PromoteTo(integers, hn::LoadU(bytes, pixels)));
  }

  void copy_repeating_border(const Plane& level) {
    const int first = left - 1;
    const bool columns_fit = first >= 0 && first + kSide <= level.width;
    std::array<int, kSide> columns;
    for (int x = 0; x < kSide; ++x) columns[x] = std::clamp(first + x, 0, level.width - 1);
    for (int y = 0; y < kSide; ++y) {
      const std::uint8_t* row = level.row(std::clamp(top - 1 + y, 0, level.height - 1));
      std::uint8_t* out = copy_.data() + y * kCopyStride;
      if (columns_fit) {
        std::memcpy(out, row + first, kSide);
      } else {
        for (int x = 0; x < kSide; ++x) out[x] = row[columns[x]];
      }
    }
    origin_ = copy_.data() + kCopyStride + 1;
    stride_ = kCopyStride;
  }

  Point fraction_;
  const std::uint8_t* origin_;
  std::ptrdiff_t stride_;
  std::array<std::uint8_t, kSide * kCopyStride> copy_;
};

struct Template {
  using Window = std::array<float, kLkWindow * kLkWindow>;

  HWY_ALIGN_MAX Window value;
  HWY_ALIGN_MAX Window weight;
  HWY_ALIGN_MAX Window weighted_gx;
  HWY_ALIGN_MAX Window weighted_gy;
  portable::LkSystem system;
};

HWY_INLINE float total(Vector lanes) { return hn::GetLane(hn::SumOfLanes(Floats(), lanes)); }

HWY_INLINE void cut_template(const Plane& level, Point centre, Template& out) {
  const Floats d;
  const Patch patch(level, centre);
  HWY_ALIGN_MAX std::array<float, kLkWindow> column_weight;
  std::array<float, kLkWindow> row_weight;
  for (int i = 0; i < kLkWindow; ++i) {
    column_weight[i] = portable::lk_weight(i, patch.left, level.width);
    row_weight[i] = portable::lk_weight(i, patch.top, level.height);
  }

  const Vector half = hn::Set(d, 0.5F);
  Vector sum_w = hn::Zero(d), sum_x = sum_w, sum_y = sum_w, sum_xx = sum_w, sum_xy = sum_w, sum_yy = sum_w;
  for (int x = 0; x < kLkWindow; x += static_cast<int>(hn::Lanes(d))) {
    const auto slope = [&](int y)
                           HWY_ATTR { return hn::Sub(patch.across(x + 1, y), patch.across(x - 1, y)); };
    Vector row = patch.across(x, 0);
    Vector above = patch.down(patch.across(x, -1), row);
    Vector next_row = patch.across(x, 1);
    Vector here = patch.down(row, next_row);
    Vector row_slope = slope(0);
    for (int y = 0; y < kLkWindow; ++y) {
      row = next_row;
      next_row = patch.across(x, y + 2);
      const Vector below = patch.down(row, next_row);
      const Vector next_slope = slope(y + 1);
      const Vector gx = hn::Mul(patch.down(row_slope, next_slope), half);
      const Vector gy = hn::Mul(hn::Sub(below, above), half);
      const Vector w = hn::Mul(hn::Load(d, &column_weight[x]), hn::Set(d, row_weight[y]));
      const Vector wgx = hn::Mul(w, gx);
      const Vector wgy = hn::Mul(w, gy);
      const int at = y * kLkWindow + x;
      hn::Store(here, d, &out.value[at]);
      hn::Store(w, d, &out.weight[at]);
      hn::Store(wgx, d, &out.weighted_gx[at]);
      hn::Store(wgy, d, &out.weighted_gy[at]);
      sum_w = hn::Add(sum_w, w);
      sum_x = hn::Add(sum_x, wgx);
      sum_y = hn::Add(sum_y, wgy);
      sum_xx = hn::MulAdd(wgx, gx, sum_xx);
      sum_xy = hn::MulAdd(wgx, gy, sum_xy);
      sum_yy = hn::MulAdd(wgy, gy, sum_yy);
      above = here;
      here = below;
      row_slope = next_slope;
    }
  }
  out.system = portable::lk_system({total(sum_w), total(sum_x), total(sum_y), 0},
                                   {total(sum_xx), total(sum_xy), total(sum_yy), 0});
}

HWY_INLINE Sum4 compare(const Template& wanted, const Plane& level, Point centre) {
  const Floats d;
  const Patch patch(level, centre);
  Vector sum_x = hn::Zero(d), sum_y = sum_x, sum_d = sum_x, sum_dd = sum_x;
  for (int x = 0; x < kLkWindow; x += static_cast<int>(hn::Lanes(d))) {
    Vector row = patch.across(x, 0);
    for (int y = 0; y < kLkWindow; ++y) {
      const int at = y * kLkWindow + x;
      const Vector next_row = patch.across(x, y + 1);
      const Vector difference = hn::Sub(patch.down(row, next_row), hn::Load(d, &wanted.value[at]));
      const Vector weighted = hn::Mul(difference, hn::Load(d, &wanted.weight[at]));
      sum_x = hn::MulAdd(difference, hn::Load(d, &wanted.weighted_gx[at]), sum_x);
      sum_y = hn::MulAdd(difference, hn::Load(d, &wanted.weighted_gy[at]), sum_y);
      sum_d = hn::Add(weighted, sum_d);
      sum_dd = hn::MulAdd(weighted, difference, sum_dd);
      row = next_row;
    }
  }
  return {total(sum_x), total(sum_y), total(sum_d), total(sum_dd)};
}

portable::LkMatch follow(const Pyramid& from, const Pyramid& to, Point start, Point guess,
                         portable::LkLevels levels) {
  portable::LkMatch match{guess, 0, 0};
  Template wanted;
  for (int level = std::min(levels.coarsest, from.levels() - 1); level >= levels.finest; --level) {
    const Plane& picture = to.level(level);
    const auto size = static_cast<float>(1 << level);
    cut_template(from.level(level), {start.x / size, start.y / size}, wanted);
    Point at{match.position.x / size, match.position.y / size};
    Sum4 residual{};
    for (int iteration = 0; iteration < portable::kLkIterations; ++iteration) {
      at = portable::lk_confine(at, picture.width, picture.height);
      residual = compare(wanted, picture, at);
      const Point update = portable::lk_update(wanted.system, residual);
      at = {at.x + update.x, at.y + update.y};
      if (portable::lk_converged(update, level - levels.finest)) break;
    }
    match = {
        {at.x * size, at.y * size}, portable::lk_mismatch(wanted.system, residual), wanted.system.cornerness};
  }
  return match;
}

}  // namespace phaselens::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phaselens {

portable::LkMatch lk_follow(const Pyramid& from, const Pyramid& to, portable::Point start,
                            portable::Point guess, portable::LkLevels levels) {
  return PHASELENS_SIMD_DISPATCH(follow)(from, to, start, guess, levels);
}

}  // namespace phaselens
#endif
