#include "core/ops/track/compute/pyramid_layout.h"
#include "cuda/runtime/dialect.h"

enum {
  kMiddleSide = 2 * kPyramidTile + 2,
  kSourceSide = 2 * kMiddleSide + 2,
};

// The filtered value whose 4x4 footprint starts at `corner`.
DEVICE_FN uchar filter_footprint(SHARED_PTR const uchar* corner, int stride) {
  int sum = 32;
  UNROLL for (int y = 0; y < 4; ++y) {
    SHARED_PTR const uchar* row = corner + y * stride;
    sum += (y == 1 || y == 2 ? 3 : 1) * (row[0] + 3 * (row[1] + row[2]) + row[3]);
  }
  return (uchar)(sum >> 6);
}

// Writes the two levels after `level` in one pass; the finer of them goes on through shared memory.
KERNEL(kPyramidThreads)
build_pyramid(GLOBAL const uchar* picture, GLOBAL uchar* pyramid, int width, int height, int level) {
  SHARED uchar source[kSourceSide * kSourceSide];
  SHARED uchar middle[kMiddleSide * kMiddleSide];
  if (width == 0) return;

  const int middle_left = BLOCK_X * 2 * kPyramidTile - 1;
  const int middle_top = BLOCK_Y * 2 * kPyramidTile - 1;
  {
    GLOBAL const uchar* in = level == 0 ? picture : pyramid + level_offset(width, height, level);
    const int in_width = level_side(width, level);
    const int in_height = level_side(height, level);
    for (int i = THREAD; i < kSourceSide * kSourceSide; i += kPyramidThreads) {
      const int x = clamp_int(2 * middle_left - 1 + i % kSourceSide, 0, in_width - 1);
      const int y = clamp_int(2 * middle_top - 1 + i / kSourceSide, 0, in_height - 1);
      source[i] = in[y * in_width + x];
    }
  }
  BARRIER();
  {
    GLOBAL uchar* out = pyramid + level_offset(width, height, level + 1);
    const int out_width = level_side(width, level + 1);
    const int out_height = level_side(height, level + 1);
    for (int i = THREAD; i < kMiddleSide * kMiddleSide; i += kPyramidThreads) {
      const int column = i % kMiddleSide;
      const int row = i / kMiddleSide;
      // Beyond the border the edge's value repeats, as if it had been read back from the level.
      const int x = clamp_int(middle_left + column, 0, out_width - 1);
      const int y = clamp_int(middle_top + row, 0, out_height - 1);
      const uchar value =
          filter_footprint(source + 2 * (y - middle_top) * kSourceSide + 2 * (x - middle_left), kSourceSide);
      middle[i] = value;
      const int is_own = column >= 1 && row >= 1 && column < kMiddleSide - 1 && row < kMiddleSide - 1;
      if (is_own && x == middle_left + column && y == middle_top + row) out[y * out_width + x] = value;
    }
  }
  BARRIER();
  const int column = THREAD % kPyramidTile;
  const int row = THREAD / kPyramidTile;
  const int x = BLOCK_X * kPyramidTile + column;
  const int y = BLOCK_Y * kPyramidTile + row;
  const int out_width = level_side(width, level + 2);
  if (x < out_width && y < level_side(height, level + 2)) {
    pyramid[level_offset(width, height, level + 2) + y * out_width + x] =
        filter_footprint(middle + 2 * row * kMiddleSide + 2 * column, kMiddleSide);
  }
  BARRIER();
}
