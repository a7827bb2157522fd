#include "core/ops/filter/compute/raster.h"

#include <algorithm>
#include <cstring>
#include <tuple>

#include "core/base/surface.h"
#include "core/ops/filter/compute/raster_rows.h"
#include "core/ops/preprocess/compute/preprocess_settings.h"

namespace phaselens {
namespace {

using portable::kFloatPlanes;
using portable::kPackedBytes;
using portable::kYuvPlanes;

portable::YuvRule yuv_rule(const Frame& frame) {
  constexpr int kOne = 1 << portable::kYuvBits;
  const portable::ColorRule rule = color_rule(frame);
  const auto fixed = [](float gain) { return static_cast<int>(std::lround(gain * kOne)); };
  // As FFmpeg does; for other layouts it rounds to the nearest.
  const bool rounds_down = frame.chroma_shift_x == 1 && frame.y.height % 2 == 0;
  return {static_cast<int>(rule.black), fixed(rule.luma_gain), fixed(rule.r_from_v),
          fixed(rule.g_from_u),         fixed(rule.g_from_v),  fixed(rule.b_from_u),
          rounds_down ? 0 : kOne / 2};
}

Raster rgb_raster(ImageView<const Rgb> picture) {
  return {plain_layout(picture.size(), 3, kPackedBytes),
          {Plane{&picture.data->r, 3 * picture.width, picture.height, picture.stride}}};
}

Raster borrowed_raster(const Frame& frame) {
  if (frame.tensor != nullptr) {
    const int channels = frame.tensor_channels == 4 ? 3 : frame.tensor_channels;
    return raster_of({frame.tensor, channels * frame.size().area()}, frame.size());
  }
  if (frame.is_grey) return {plain_layout(frame.size(), 1, kPackedBytes), {frame.y}};
  if (!frame.rgb.empty()) return rgb_raster(frame.rgb);
  return {.layout = {frame.y.width, frame.y.height, 3, kYuvPlanes, frame.chroma_shift_x, frame.chroma_shift_y,
                     yuv_rule(frame)},
          .planes = {frame.y, frame.u, frame.v},
          .surface = frame.surface};
}

bool has_same_bytes(const Plane& a, const Plane& b) {
  for (int y = 0; y < a.height && a.data != b.data; ++y) {
    if (std::memcmp(a.row(y), b.row(y), a.width) != 0) return false;
  }
  return true;
}

}  // namespace

RasterLayout plain_layout(Size size, int channels, int format) {
  return {size.width, size.height, channels, format, 0, 0, {}};
}

std::size_t packed_size(const RasterLayout& layout) {
  const std::size_t values = Size{layout.width, layout.height}.area() * layout.channels;
  return layout.format == kFloatPlanes ? values * sizeof(float) : values;
}

Raster raster_of(const Frame& frame) {
  Raster raster = borrowed_raster(frame);
  raster.owner = frame.owner;
  return raster;
}

Raster raster_of(Image<Rgb> picture) {
  const auto owner = std::make_shared<const Image<Rgb>>(std::move(picture));
  Raster raster = rgb_raster(owner->view());
  raster.owner = owner;
  return raster;
}

Raster raster_of(std::span<const float> values, Size size) {
  Raster raster = packed_raster(
      plain_layout(size, static_cast<int>(values.size() / size.area()), kFloatPlanes), values.data());
  std::tie(raster.lowest, raster.highest) = finite_range(values);
  return raster;
}

Raster packed_raster(const RasterLayout& layout, const void* data) {
  if (layout.format == kFloatPlanes) return {.layout = layout, .floats = static_cast<const float*>(data)};
  const int row = layout.width * layout.channels;
  return {layout, {Plane{static_cast<const std::uint8_t*>(data), row, layout.height, row}}};
}

Raster on_host(const Raster& raster) {
  return raster.surface ? raster_of(raster.surface->download()) : raster;
}

bool has_same_pixels(const Raster& a, const Raster& b) {
  if (a.surface || b.surface || std::memcmp(&a.layout, &b.layout, sizeof a.layout) != 0) return false;
  if (a.layout.format != kFloatPlanes) return std::ranges::equal(a.planes, b.planes, has_same_bytes);
  const std::size_t count = packed_size(a.layout) / sizeof(float);
  return a.floats == b.floats || std::ranges::equal(std::span(a.floats, count), std::span(b.floats, count));
}

void pack(const Raster& raster, std::uint8_t* out) {
  if (raster.floats != nullptr) std::memcpy(out, raster.floats, packed_size(raster.layout));
  for (const Plane& plane : raster.planes) {
    for (int y = 0; y < plane.height; ++y) out = std::copy_n(plane.row(y), plane.width, out);
  }
}

std::vector<float> to_floats(const Raster& raster) {
  const std::size_t area = raster.size().area();
  const std::size_t count = area * raster.layout.channels;
  if (raster.floats != nullptr) return {raster.floats, raster.floats + count};
  const Raster readable = on_host(raster);
  std::vector<float> values(count);
  for (int y = 0; y < raster.layout.height; ++y) {
    ChannelRows rows{};
    for (int channel = 0; channel < raster.layout.channels; ++channel)
      rows[channel] = &values[channel * area + Size{raster.layout.width, y}.area()];
    load_run(readable, {0, y, raster.layout.width}, 0, rows);
  }
  return values;
}

}  // namespace phaselens
