#include "core/ops/filter/compute/raster_rows.h"

#include <algorithm>

#include "core/base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/filter/compute/raster_rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/ops/filter/compute/vector_blocks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace phaselens::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, 16>;
using Ints = hn::RebindToSigned<Floats>;
using Bytes = hn::Rebind<std::uint8_t, Floats>;

constexpr int kLanes = static_cast<int>(hn::MaxLanes(Floats()));

HWY_INLINE void store_widened(hn::Vec<Bytes> bytes, float* out) {
  hn::StoreU(hn::ConvertTo(Floats(), hn::PromoteTo(Ints(), bytes)), Floats(), out);
}

// As portable::nearest_level does it.
HWY_INLINE hn::Vec<Ints> load_levels(const float* values) {
  const Floats d;
  return hn::ConvertTo(
      Ints(), hn::Clamp(hn::Add(hn::LoadU(d, values), hn::Set(d, 0.5F)), hn::Zero(d), hn::Set(d, 255)));
}

#if HWY_TARGET == HWY_SCALAR
int load_colors(const std::uint8_t* /*bytes*/, int /*count*/, ChannelRows /*rows*/) { return 0; }
int store_colors(ChannelRows /*rows*/, int /*count*/, std::uint8_t* /*bytes*/) { return 0; }
#else
using AllBytes = hn::Repartition<std::uint8_t, Floats>;

// Both give the pixels done. A block holds four pixels and reaches into two more, so some are always left.
int load_colors(const std::uint8_t* bytes, int count, ChannelRows rows) {
  alignas(16) static constexpr std::array<std::uint8_t, 16> kSpread{0, 1, 2, 2, 3, 4,  5,  5,
                                                                    6, 7, 8, 8, 9, 10, 11, 11};
  const auto spread = hn::LoadDup128(AllBytes(), kSpread.data());
  int x = 0;
  for (; x + kLanes + 2 <= count; x += kLanes) {
    const auto colors =
        hn::BitCast(Ints(), hn::TableLookupBytes(blocks::load(AllBytes(), bytes + 3 * x, 12), spread));
    const auto store = [&](hn::Vec<Ints> levels, float* row) HWY_ATTR {
      hn::StoreU(hn::ConvertTo(Floats(), hn::And(levels, hn::Set(Ints(), 255))), Floats(), row + x);
    };
    store(colors, rows[0]);
    store(hn::ShiftRight<8>(colors), rows[1]);
    store(hn::ShiftRight<16>(colors), rows[2]);
  }
  return x;
}

int store_colors(ChannelRows rows, int count, std::uint8_t* bytes) {
  alignas(16) static constexpr std::array<std::uint8_t, 16> kClose{0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14};
  const auto close = hn::LoadDup128(AllBytes(), kClose.data());
  int x = 0;
  for (; x + kLanes + 2 <= count; x += kLanes) {
    const auto colors = hn::Or(hn::Or(load_levels(rows[0] + x), hn::ShiftLeft<8>(load_levels(rows[1] + x))),
                               hn::ShiftLeft<16>(load_levels(rows[2] + x)));
    blocks::store(hn::TableLookupBytes(hn::BitCast(AllBytes(), colors), close), AllBytes(), bytes + 3 * x,
                  12);
  }
  return x;
}
#endif

void load_bytes(const std::uint8_t* bytes, int channels, int count, ChannelRows rows) {
  int x = channels == 3 ? load_colors(bytes, count, rows) : 0;
  for (; channels == 1 && x + kLanes <= count; x += kLanes)
    store_widened(hn::LoadU(Bytes(), bytes + x), rows[0] + x);
  for (; x < count; ++x) {
    for (int channel = 0; channel < channels; ++channel) rows[channel][x] = bytes[channels * x + channel];
  }
}

void store_bytes(ChannelRows rows, int channels, int count, std::uint8_t* bytes) {
  int x = channels == 3 ? store_colors(rows, count, bytes) : 0;
  for (; channels == 1 && x + kLanes <= count; x += kLanes)
    hn::StoreU(hn::DemoteTo(Bytes(), load_levels(rows[0] + x)), Bytes(), bytes + x);
  for (; x < count; ++x) {
    for (int channel = 0; channel < channels; ++channel)
      bytes[channels * x + channel] = portable::nearest_level(rows[channel][x]);
  }
}

// Plain loops, which the compiler vectorises for each target.
void load_chroma(const std::uint8_t* HWY_RESTRICT row, int shift, PixelRun run, float* HWY_RESTRICT out) {
  if (shift == 0) {
    std::copy_n(row + run.x, run.count, out);
    return;
  }
  const int odd = run.x & 1;
  const std::uint8_t* pairs = row + run.x / 2 + odd;
  for (std::ptrdiff_t i = 0; i < (run.count - odd) / 2; ++i)
    out[odd + 2 * i] = out[odd + 2 * i + 1] = pairs[i];
  out[0] = row[run.x >> 1];
  out[run.count - 1] = row[(run.x + run.count - 1) >> 1];
}

void convert_yuv(portable::YuvRule rule, const std::uint8_t* HWY_RESTRICT luma, int count,
                 float* HWY_RESTRICT red, float* HWY_RESTRICT u_to_green, float* HWY_RESTRICT v_to_blue) {
  for (int x = 0; x < count; ++x) {
    const portable::Color color = portable::yuv_to_levels(rule, luma[x], static_cast<int>(u_to_green[x]),
                                                          static_cast<int>(v_to_blue[x]));
    red[x] = color.r;
    u_to_green[x] = color.g;
    v_to_blue[x] = color.b;
  }
}

void load_yuv(const Raster& raster, PixelRun run, ChannelRows rows) {
  const RasterLayout& layout = raster.layout;
  for (const int plane : {1, 2})
    load_chroma(raster.planes[plane].row(run.y >> layout.shift_y), layout.shift_x, run, rows[plane]);
  convert_yuv(layout.yuv, &raster.planes[0].at(run.x, run.y), run.count, rows[0], rows[1], rows[2]);
}

std::pair<float, float> measure_range(std::span<const float> values) {
  const Floats d;
  auto lowest = hn::Set(d, values.front());
  auto highest = lowest;
  // Stays 0 until NaN or an infinity turns it into NaN.
  auto poison = hn::Zero(d);
  for (std::size_t i = 0; i < values.size();) {
    const bool is_whole = i + kLanes <= values.size();
    const auto value = is_whole ? hn::LoadU(d, &values[i]) : hn::Set(d, values[i]);
    i += is_whole ? kLanes : 1;
    lowest = hn::Min(lowest, value);
    highest = hn::Max(highest, value);
    poison = hn::MulAdd(value, hn::Zero(d), poison);
  }
  const float taint = hn::GetLane(hn::SumOfLanes(d, poison));
  return {hn::GetLane(hn::MinOfLanes(d, lowest)) + taint, hn::GetLane(hn::MaxOfLanes(d, highest)) + taint};
}

}  // namespace
}  // namespace phaselens::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phaselens {
namespace {

std::size_t float_index(const RasterLayout& layout, int channel, PixelRun run) {
  return (static_cast<std::size_t>(channel) * layout.height + run.y) * layout.width + run.x;
}

}  // namespace

void load_run(const Raster& raster, PixelRun run, int first_channel, const ChannelRows& rows) {
  const RasterLayout& layout = raster.layout;
  if (layout.format == portable::kYuvPlanes) {
    PHASELENS_SIMD_DISPATCH(load_yuv)(raster, run, rows);
  } else if (layout.format == portable::kPackedBytes) {
    const std::uint8_t* bytes = &raster.planes[0].at(run.x * layout.channels, run.y);
    PHASELENS_SIMD_DISPATCH(load_bytes)(bytes, layout.channels, run.count, rows);
  } else {
    for (int i = 0; i < std::min(4, layout.channels - first_channel); ++i)
      std::copy_n(raster.floats + float_index(layout, first_channel + i, run), run.count, rows[i]);
  }
}

void prefetch_run(const Raster& raster, PixelRun run) {
  for (int channel = 0; raster.floats != nullptr && channel < raster.layout.channels; ++channel) {
    for (int x = 0; x < run.count; x += 16)
      __builtin_prefetch(raster.floats + float_index(raster.layout, channel, run) + x, 0, 2);
  }
}

void store_run(const RasterLayout& layout, void* data, PixelRun run, int first_channel,
               const ChannelRows& rows) {
  if (layout.format == portable::kPackedBytes) {
    std::uint8_t* bytes = static_cast<std::uint8_t*>(data) + float_index(layout, 0, run) * layout.channels;
    PHASELENS_SIMD_DISPATCH(store_bytes)(rows, layout.channels, run.count, bytes);
    return;
  }
  for (int i = 0; i < std::min(4, layout.channels - first_channel); ++i)
    std::copy_n(rows[i], run.count, static_cast<float*>(data) + float_index(layout, first_channel + i, run));
}

std::pair<float, float> finite_range(std::span<const float> values) {
  return PHASELENS_SIMD_DISPATCH(measure_range)(values);
}

}  // namespace phaselens
#endif
