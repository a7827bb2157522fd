#include "core/base/float_picture.h"

#include <cmath>

#include "core/base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/base/float_picture.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace phaselens::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Takes in the whole vectors from `done` on.
template <class Tag>
HWY_INLINE void widen_range(Tag d, std::span<const float> values, std::size_t& done, ValueRange& range) {
  auto least = hn::Set(d, range.least);
  auto most = hn::Set(d, range.most);
  for (; done + hn::Lanes(d) <= values.size(); done += hn::Lanes(d)) {
    const auto value = hn::LoadU(d, &values[done]);
    const auto is_number = hn::Eq(value, value);
    least = hn::Min(least, hn::IfThenElse(is_number, value, hn::Set(d, INFINITY)));
    most = hn::Max(most, hn::IfThenElse(is_number, value, hn::Set(d, -INFINITY)));
  }
  range = {hn::GetLane(hn::MinOfLanes(d, least)), hn::GetLane(hn::MaxOfLanes(d, most))};
}

ValueRange find_range(std::span<const float> values) {
  ValueRange range{INFINITY, -INFINITY};
  std::size_t done = 0;
  widen_range(hn::ScalableTag<float>(), values, done, range);
  widen_range(hn::CappedTag<float, 1>(), values, done, range);
  return range.least <= range.most ? range : ValueRange();
}

template <class Tag>
HWY_INLINE auto load_levels(Tag d, const float* values, float least, float gain) {
  const auto level =
      hn::Add(hn::Mul(hn::Sub(hn::LoadU(d, values), hn::Set(d, least)), hn::Set(d, gain)), hn::Set(d, 0.5F));
  const auto clamped = hn::IfThenElseZero(hn::Gt(level, hn::Zero(d)), hn::Min(level, hn::Set(d, 255)));
  return hn::DemoteTo(hn::Rebind<std::uint8_t, Tag>(), hn::ConvertTo(hn::RebindToSigned<Tag>(), clamped));
}

template <class Tag>
HWY_INLINE void paint_vectors(Tag d, const float* values, std::size_t channel_step, ValueRange range,
                              std::span<Rgb> out, std::size_t& done) {
  const float gain = range.most > range.least ? 255 / (range.most - range.least) : 0;
  for (; done + hn::Lanes(d) <= out.size(); done += hn::Lanes(d)) {
    hn::StoreInterleaved3(load_levels(d, values + done, range.least, gain),
                          load_levels(d, values + channel_step + done, range.least, gain),
                          load_levels(d, values + 2 * channel_step + done, range.least, gain),
                          hn::Rebind<std::uint8_t, Tag>(), reinterpret_cast<std::uint8_t*>(&out[done]));
  }
}

void paint_levels(const float* values, std::size_t channel_step, ValueRange range, std::span<Rgb> out) {
  std::size_t done = 0;
  paint_vectors(hn::ScalableTag<float>(), values, channel_step, range, out, done);
  paint_vectors(hn::CappedTag<float, 1>(), values, channel_step, range, out, done);
}

}  // namespace phaselens::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phaselens {

ValueRange value_range(std::span<const float> values) { return PHASELENS_SIMD_DISPATCH(find_range)(values); }

Image<Rgb> float_picture(const float* values, std::size_t channel_step, Size size, ValueRange range) {
  Image<Rgb> picture(size);
  PHASELENS_SIMD_DISPATCH(paint_levels)(values, channel_step, range, {picture.view().data, size.area()});
  return picture;
}

}  // namespace phaselens
#endif
