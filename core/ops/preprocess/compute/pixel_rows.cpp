#include "core/ops/preprocess/compute/pixel_rows.h"

#include <algorithm>
#include <cstring>

#include "core/base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/preprocess/compute/pixel_rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace phaselens::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, 16>;
using Integers = hn::Rebind<std::int32_t, Floats>;
using Bytes = hn::Rebind<std::uint8_t, Floats>;

HWY_INLINE int float_lanes() { return static_cast<int>(hn::Lanes(Floats())); }

// In 256ths, which fills 16 bits.
void blend_rows(const std::uint8_t* near, const std::uint8_t* far, int far_share, int count,
                std::uint16_t* out) {
  const hn::ScalableTag<std::uint16_t> wide;
  const hn::Rebind<std::uint8_t, decltype(wide)> narrow;
  const int lanes = static_cast<int>(hn::Lanes(wide));
  int x = 0;
  for (; x + lanes <= count; x += lanes) {
    const auto a = hn::Mul(hn::PromoteTo(wide, hn::LoadU(narrow, near + x)), hn::Set(wide, 256 - far_share));
    const auto b = hn::Mul(hn::PromoteTo(wide, hn::LoadU(narrow, far + x)), hn::Set(wide, far_share));
    hn::StoreU(hn::Add(a, b), wide, out + x);
  }
  for (; x < count; ++x) out[x] = near[x] * (256 - far_share) + far[x] * far_share;
}

// Each 32-bit lane holds a column's near and far tap, in 256ths.
HWY_INLINE void store_between(hn::Vec<Integers> both, const float* weights, float* out) {
  const Floats d;
  const auto low_half = hn::Set(Integers(), 0xFFFF);
  const auto near = hn::ConvertTo(d, hn::And(both, low_half));
  const auto far = hn::ConvertTo(d, hn::And(hn::ShiftRight<16>(both), low_half));
  const auto value = hn::MulAdd(hn::Sub(far, near), hn::LoadU(d, weights), near);
  hn::StoreU(hn::Mul(value, hn::Set(d, 1.0F / 256)), d, out);
}

#if HWY_TARGET != HWY_SCALAR && !HWY_HAVE_SCALABLE
template <class Tag>
HWY_INLINE hn::Vec<Tag> load_windows(Tag d, const std::uint8_t* row, const std::int32_t* windows) {
  constexpr std::size_t kWindows = hn::MaxLanes(Tag()) / kWindowBytes;
  if constexpr (kWindows == 1) {
    return hn::LoadU(d, row + *windows);
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(d, load_windows(half, row, windows + kWindows / 2), load_windows(half, row, windows));
  }
}

bool resize_by_shuffles(const std::uint8_t* near, const std::uint8_t* far, int far_share,
                        const ColumnTaps& columns, float* out) {
  const hn::Repartition<std::uint8_t, Floats> bytes;
  const hn::Repartition<std::uint16_t, Floats> words;
  const std::int32_t* windows = columns.windows.data();
  const std::uint8_t* shuffles = columns.shuffles.data();
  const float* weights = columns.weights.data();
  for (int x = 0, count = columns.count; x < count; x += float_lanes()) {
    const auto taps = [&](const std::uint8_t* row, int share) HWY_ATTR {
      const auto picked = hn::TableLookupBytesOr0(load_windows(bytes, row, windows + x / 4),
                                                  hn::LoadU(bytes, shuffles + 4 * x));
      return hn::Mul(hn::BitCast(words, picked), hn::Set(words, share));
    };
    store_between(hn::BitCast(Integers(), hn::Add(taps(near, 256 - far_share), taps(far, far_share))),
                  weights + x, out + x);
  }
  return true;
}
#else
bool resize_by_shuffles(const std::uint8_t*, const std::uint8_t*, int, const ColumnTaps&, float*) {
  return false;
}
#endif

void resize(const Plane& source, portable::Tap row, const ColumnTaps& columns, std::uint16_t* scratch,
            float* out) {
  const std::uint8_t* near = source.row(row.near) + columns.source_first;
  const std::uint8_t* far = source.row(row.far) + columns.source_first;
  const auto far_share = static_cast<int>(std::lrint(row.weight * 256));
  if (!columns.windows.empty() && resize_by_shuffles(near, far, far_share, columns, out)) return;
  blend_rows(near, far, far_share, columns.source_count, scratch);
  // A pixel's two taps are neighbours, so one load brings both. Plain loads beat gather instructions here.
  const std::int32_t* HWY_RESTRICT offsets = columns.offsets.data();
  for (int x = 0, count = columns.count; x < count; x += 4) {
    for (int i = 0; i < 4; ++i) std::memcpy(out + x + i, scratch + offsets[x + i], sizeof(float));
  }
  for (int x = 0; x < columns.count; x += float_lanes())
    store_between(hn::BitCast(Integers(), hn::LoadU(Floats(), out + x)), &columns.weights[x], out + x);
}

// Plain loops, which the compiler vectorises for each target.
void widen(const std::uint8_t* HWY_RESTRICT bytes, int shift, int count, float* HWY_RESTRICT out) {
  if (shift == 0) {
    for (int x = 0; x < count; ++x) out[x] = bytes[x];
  } else {
    for (std::ptrdiff_t x = 0; x < (count + 1) / 2; ++x) out[2 * x] = out[2 * x + 1] = bytes[x];
  }
}

void split(const Rgb* pixels, int count, std::uint8_t* HWY_RESTRICT r, std::uint8_t* HWY_RESTRICT g,
           std::uint8_t* HWY_RESTRICT b) {
  for (int x = 0; x < count; ++x) {
    r[x] = pixels[x].r;
    g[x] = pixels[x].g;
    b[x] = pixels[x].b;
  }
}

void narrow(const float* values, int count, std::uint8_t* out) {
  int x = 0;
  for (; x + float_lanes() <= count; x += float_lanes()) {
    hn::StoreU(hn::DemoteTo(Bytes(), hn::NearestInt(hn::LoadU(Floats(), values + x))), Bytes(), out + x);
  }
  for (; x < count; ++x) out[x] = static_cast<std::uint8_t>(std::lrint(values[x]));
}

void convert(const FloatRows& rows, int count, portable::ColorRule rule) {
  const Floats d;
  const auto [first, second, third] = rows;
  for (int x = 0; x < count; x += float_lanes()) {
    const auto store = [&](hn::Vec<Floats> value, float* row) HWY_ATTR {
      hn::StoreU(hn::Min(hn::Max(value, hn::Zero(d)), hn::Set(d, 255)), d, row + x);
    };
    const auto grey =
        hn::Mul(hn::Sub(hn::LoadU(d, first + x), hn::Set(d, rule.black)), hn::Set(d, rule.luma_gain));
    const auto u = hn::Sub(hn::LoadU(d, second + x), hn::Set(d, 128));
    const auto v = hn::Sub(hn::LoadU(d, third + x), hn::Set(d, 128));
    store(hn::MulAdd(v, hn::Set(d, rule.r_from_v), grey), first);
    store(hn::MulAdd(v, hn::Set(d, rule.g_from_v), hn::MulAdd(u, hn::Set(d, rule.g_from_u), grey)), second);
    store(hn::MulAdd(u, hn::Set(d, rule.b_from_u), grey), third);
  }
}

void scale(float* row, int count, float gain, float bias) {
  const Floats d;
  for (int x = 0; x < count; x += float_lanes()) {
    hn::StoreU(hn::MulAdd(hn::LoadU(d, row + x), hn::Set(d, gain), hn::Set(d, bias)), d, row + x);
  }
}

void interleave(const float* r, const float* g, const float* b, int count, float* HWY_RESTRICT out) {
  for (std::ptrdiff_t x = 0; x < count; ++x) {
    out[3 * x] = r[x];
    out[3 * x + 1] = g[x];
    out[3 * x + 2] = b[x];
  }
}

}  // namespace phaselens::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phaselens {

ColumnTaps::ColumnTaps(int first, int columns, int resized_width, int source_width, int chroma_shift)
    : count(columns), offsets(columns + kRowSlack), weights(columns + kRowSlack) {
  for (int i = 0; i < columns; ++i) {
    const portable::Tap tap =
        portable::subsampled_tap(portable::linear_tap(first + i, resized_width, source_width), chroma_shift);
    if (i == 0) source_first = tap.near;
    source_count = tap.far + 1 - source_first;
    offsets[i] = tap.near - source_first;
    weights[i] = tap.weight;
  }
  constexpr std::uint8_t kZero = 0x80;
  if (source_count < kWindowBytes) return;
  windows.resize(offsets.size() / 4);
  shuffles.resize(4 * offsets.size(), kZero);
  for (int i = 0; i < columns; ++i) {
    const int start = windows[i / 4] = std::min(offsets[i / 4 * 4], source_count - kWindowBytes);
    const int far = std::min(offsets[i] + 1, source_count - 1) - start;
    if (far >= kWindowBytes) {
      windows.clear();
      return;
    }
    shuffles[4 * i] = offsets[i] - start;
    shuffles[4 * i + 2] = far;
  }
}

void resize_row(const Plane& source, portable::Tap row, const ColumnTaps& columns, std::uint16_t* scratch,
                float* out) {
  PHASELENS_SIMD_DISPATCH(resize)(source, row, columns, scratch, out);
}

void widen_row(const std::uint8_t* bytes, int shift, int count, float* out) {
  PHASELENS_SIMD_DISPATCH(widen)(bytes, shift, count, out);
}

void narrow_row(const float* values, int count, std::uint8_t* out) {
  PHASELENS_SIMD_DISPATCH(narrow)(values, count, out);
}

void split_row(const Rgb* pixels, int count, const std::array<std::uint8_t*, 3>& out) {
  PHASELENS_SIMD_DISPATCH(split)(pixels, count, out[0], out[1], out[2]);
}

void convert_rows(const FloatRows& rows, int count, const portable::ColorRule& rule) {
  PHASELENS_SIMD_DISPATCH(convert)(rows, count, rule);
}

void normalise_rows(const FloatRows& rows, int count, portable::Color gain, portable::Color bias) {
  const auto scale_row = PHASELENS_SIMD_DISPATCH(scale);
  scale_row(rows[0], count, gain.r, bias.r);
  scale_row(rows[1], count, gain.g, bias.g);
  scale_row(rows[2], count, gain.b, bias.b);
}

void prefetch_tensor_row(const portable::PreprocessPlan& plan, int crop, int channel, int y,
                         const float* tensor) {
  constexpr int kFloatsInLine = 16;
  const float* row =
      tensor + (plan.channels_last ? portable::tensor_index(plan, crop, 0, 0, y) + channel * plan.crop_width
                                   : portable::tensor_index(plan, crop, channel, 0, y));
  for (int x = 0; x < plan.crop_width; x += kFloatsInLine) __builtin_prefetch(row + x, 1, 2);
}

void store_rows(const FloatRows& rows, int first, const portable::PreprocessPlan& plan, int crop, int y,
                float* tensor) {
  const auto start = [&](int channel) { return tensor + portable::tensor_index(plan, crop, channel, 0, y); };
  if (plan.channels_last) {
    PHASELENS_SIMD_DISPATCH(interleave)(rows[0] + first, rows[1] + first, rows[2] + first, plan.crop_width,
                                        start(0));
    return;
  }
  for (int channel = 0; channel < 3; ++channel)
    std::copy_n(rows[channel] + first, plan.crop_width, start(channel));
}

}  // namespace phaselens
#endif
