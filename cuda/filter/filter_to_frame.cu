#include "core/base/yuv_rules.h"
#include "cuda/filter/raster.cuh"

// Rounds a result of one or three channels to the planes that a later stage reads: by `which`, Y alone (0), Y
// with U and V in full (1), or R, G and B (2).
KERNEL(kFilterThreads)
filter_to_frame(GLOBAL const uchar* RESTRICT pixels, RasterLayout layout, GLOBAL uchar* RESTRICT planes,
                int which) {
  const int pixel = BLOCK_X * kFilterThreads + THREAD;
  const int area = area_of(layout);
  if (pixel >= area) return;
  const int r = nearest_level(read_channel(pixels, layout, pixel, 0));
  const int g = layout.channels == 1 ? r : nearest_level(read_channel(pixels, layout, pixel, 1));
  const int b = layout.channels == 1 ? r : nearest_level(read_channel(pixels, layout, pixel, 2));
  const int is_rgb = which == 2;
  planes[pixel] = (uchar)(is_rgb ? r : y_of_rgb(r, g, b));
  if (which == 0) return;
  planes[area + pixel] = (uchar)(is_rgb ? g : u_of_rgb(r, g, b));
  planes[2L * area + pixel] = (uchar)(is_rgb ? b : v_of_rgb(r, g, b));
}
