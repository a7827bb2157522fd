#include "core/base/surface_layout.h"
#include "cuda/runtime/dialect.h"

// The top 8 bits of a sample.
DEVICE_FN uchar read_sample(GLOBAL const uchar* row, int index, int sample_bytes) {
  return row[(index + 1) * sample_bytes - 1];
}

// Turns a hardware decoder's surface into the upright planes that an upload would have brought. `width` and
// `height` are the upright size, and even.
KERNEL(kSurfaceThreads)
unpack_surface(GLOBAL const uchar* RESTRICT luma, GLOBAL const uchar* RESTRICT chroma, SurfaceLayout layout,
               GLOBAL uchar* RESTRICT planes, int width, int height, int with_color) {
  const int x = BLOCK_X * kSurfaceThreads + THREAD;
  const int y = BLOCK_Y;
  if (x >= width) return;
  const int across = layout.flip_x ? width - 1 - x : x;
  const int down = layout.flip_y ? height - 1 - y : y;
  const int stored_x = layout.transpose ? down : across;
  const int stored_y = layout.transpose ? across : down;
  planes[y * width + x] = read_sample(luma + stored_y * layout.pitch, stored_x, layout.sample_bytes);
  if (with_color && (x | y) % 2 == 0) {
    GLOBAL const uchar* pairs = chroma + stored_y / 2 * layout.pitch;
    GLOBAL uchar* u = planes + width * height + y / 2 * (width / 2) + x / 2;
    u[0] = read_sample(pairs, stored_x / 2 * 2, layout.sample_bytes);
    u[width * height / 4] = read_sample(pairs, stored_x / 2 * 2 + 1, layout.sample_bytes);
  }
}
