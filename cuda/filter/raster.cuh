#pragma once

#include "core/ops/filter/compute/filter_rules.h"
#include "cuda/runtime/dialect.h"

// Kernels read pixels in the form they came in, so no pass is spent on converting them.

DEVICE_FN int area_of(RasterLayout layout) { return layout.width * layout.height; }

DEVICE_FN Sum4 read_yuv(GLOBAL const uchar* planes, RasterLayout layout, int x, int y) {
  const int chroma_width = (layout.width + layout.shift_x) >> layout.shift_x;
  const int chroma_area = chroma_width * ((layout.height + layout.shift_y) >> layout.shift_y);
  const int chroma = area_of(layout) + (y >> layout.shift_y) * chroma_width + (x >> layout.shift_x);
  const Color color =
      yuv_to_levels(layout.yuv, planes[y * layout.width + x], planes[chroma], planes[chroma + chroma_area]);
  const Sum4 channels = {color.r, color.g, color.b, 0.0f};
  return channels;
}

DEVICE_FN float read_channel(GLOBAL const uchar* data, RasterLayout layout, int pixel, int channel) {
  if (channel >= layout.channels) return 0.0f;
  if (layout.format == kPackedBytes) return (float)data[pixel * layout.channels + channel];
  return ((GLOBAL const float*)data)[(long)channel * area_of(layout) + pixel];
}

// Four channels from `first` on, with zeros past the last.
DEVICE_FN Sum4 read_channels(GLOBAL const uchar* data, RasterLayout layout, int x, int y, int first) {
  if (layout.format == kYuvPlanes) return read_yuv(data, layout, x, y);
  const int pixel = y * layout.width + x;
  const Sum4 channels = {
      read_channel(data, layout, pixel, first), read_channel(data, layout, pixel, first + 1),
      read_channel(data, layout, pixel, first + 2), read_channel(data, layout, pixel, first + 3)};
  return channels;
}

DEVICE_FN Color read_color(GLOBAL const uchar* data, RasterLayout layout, int x, int y) {
  const Sum4 channels = read_channels(data, layout, x, y, 0);
  const Color color = {channels.a, channels.b, channels.c};
  return color;
}

// Does nothing past the last channel.
DEVICE_FN void write_channel(GLOBAL uchar* data, RasterLayout layout, int pixel, int channel, float value) {
  if (channel >= layout.channels) return;
  if (layout.format == kPackedBytes) {
    data[pixel * layout.channels + channel] = nearest_level(value);
  } else {
    ((GLOBAL float*)data)[(long)channel * area_of(layout) + pixel] = value;
  }
}

// For kernels in which a block makes a tile, and a thread one of its pixels.
DEVICE_FN int column_in_tile() { return THREAD % kFilterTileWidth; }
DEVICE_FN int row_in_tile() { return THREAD / kFilterTileWidth; }
DEVICE_FN int tile_left() { return BLOCK_X * kFilterTileWidth; }
DEVICE_FN int tile_top() { return BLOCK_Y * kFilterTileHeight; }
