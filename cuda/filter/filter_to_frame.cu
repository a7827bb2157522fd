#include "core/base/yuv_rules.h"
#include "cuda/filter/raster.cuh"

// Rounds a result of one or three channels to the planes that a later stage reads: Y, and then U and V in
// full.
KERNEL(kFilterThreads)
filter_to_frame(GLOBAL const uchar* RESTRICT pixels, RasterLayout layout, GLOBAL uchar* RESTRICT planes,
                int with_color) {
  const int pixel = BLOCK_X * kFilterThreads + THREAD;
  const int area = area_of(layout);
  if (pixel >= area) return;
  const int r = nearest_level(read_channel(pixels, layout, pixel, 0));
  const int g = layout.channels == 1 ? r : nearest_level(read_channel(pixels, layout, pixel, 1));
  const int b = layout.channels == 1 ? r : nearest_level(read_channel(pixels, layout, pixel, 2));
  planes[pixel] = (uchar)y_of_rgb(r, g, b);
  if (!with_color) return;
  planes[area + pixel] = (uchar)u_of_rgb(r, g, b);
  planes[2L * area + pixel] = (uchar)v_of_rgb(r, g, b);
}
