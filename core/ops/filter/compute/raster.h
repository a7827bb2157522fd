#pragma once

#include <array>
#include <span>

#include "core/base/frame.h"
#include "core/ops/filter/compute/filter_rules.h"

namespace phaselens {

using portable::RasterLayout;

// Pixels of any number of channels, in the form they came in. Copies are cheap and share the pixels.
struct Raster {
  RasterLayout layout{};
  // As rows of bytes; only YUV has more than one.
  std::array<Plane, 3> planes = {};
  const float* floats = nullptr;
  // No value lies outside these. They are NaN if some value is not finite.
  float lowest = 0;
  float highest = 255;
  std::shared_ptr<const Surface> surface = {};
  std::shared_ptr<const void> owner = {};
  // In place of the pixels: where an earlier stage has left them on the device, packed.
  void* on_device = nullptr;

  Size size() const { return {layout.width, layout.height}; }
};

RasterLayout plain_layout(Size size, int channels, int format);
std::size_t packed_size(const RasterLayout& layout);

// The frame's most exact pixels, without alpha.
Raster raster_of(const Frame& frame);
Raster raster_of(Image<Rgb> picture);
// Of [channel, y, x], which it measures but does not own.
Raster raster_of(std::span<const float> values, Size size);
// Of packed_size(layout) bytes or floats, which it neither measures nor owns.
Raster packed_raster(const RasterLayout& layout, const void* data);

// Downloads pixels that a hardware decoder left on the device.
Raster on_host(const Raster& raster);

// False also where that cannot be told without a download.
bool has_same_pixels(const Raster& a, const Raster& b);

// Fills packed_size(raster.layout) bytes, as the kernels read them.
void pack(const Raster& raster, std::uint8_t* out);

// As [channel, y, x].
std::vector<float> to_floats(const Raster& raster);

}  // namespace phaselens
