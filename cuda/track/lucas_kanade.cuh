#pragma once

#include "core/ops/track/compute/lk_rules.h"
#include "core/ops/track/compute/pyramid_layout.h"
#include "core/ops/track/compute/sample_layout.h"
#include "cuda/runtime/dialect.h"

// Lucas-Kanade for one point, by a block of kLkThreads. Each thread keeps four pixels of one column of the
// template in registers, so neighbouring threads read neighbouring pixels.

enum {
  kLkRowsPerThread = kLkWindow * kLkWindow / kLkThreads,
  kLkTileSide = kLkWindow + 2,
  kLkSharedFloats = kLkTileSide * kLkTileSide + BLOCK_SUM_FLOATS(kLkThreads),
};

typedef struct {
  GLOBAL const uchar* pixels;
  int width;
  int height;
} Level;

DEVICE_FN Level level_of(GLOBAL const uchar* picture, GLOBAL const uchar* pyramid, int width, int height,
                         int level) {
  const Level view = {level == 0 ? picture : pyramid + level_offset(width, height, level),
                      level_side(width, level), level_side(height, level)};
  return view;
}

// Between pixel x and the next, on row y. The border repeats.
DEVICE_FN float sample_across(Level level, int x, int y, float fraction) {
  GLOBAL const uchar* row = level.pixels + clamp_int(y, 0, level.height - 1) * level.width;
  const float left = (float)row[clamp_int(x, 0, level.width - 1)];
  return left + ((float)row[clamp_int(x + 1, 0, level.width - 1)] - left) * fraction;
}

// The pixel at which a window starts, and how far beyond it.
typedef struct {
  int left;
  int top;
  Point fraction;
} Window;

DEVICE_FN Window window_around(Point centre) {
  const Point whole = make_point(floor(centre.x), floor(centre.y));
  const Window window = {(int)whole.x - kLkWindow / 2, (int)whole.y - kLkWindow / 2,
                         make_point(centre.x - whole.x, centre.y - whole.y)};
  return window;
}

typedef struct {
  float value[kLkRowsPerThread];
  float weight[kLkRowsPerThread];
  float gx[kLkRowsPerThread];
  float gy[kLkRowsPerThread];
  LkSystem system;
} LkTemplate;

DEVICE_FN LkTemplate lk_cut_template(Level level, Point centre, SHARED_PTR float* shared) {
  SHARED_PTR float* tile = shared + BLOCK_SUM_FLOATS(kLkThreads);
  const Window window = window_around(centre);
  for (int i = THREAD; i < kLkTileSide * kLkTileSide; i += kLkThreads) {
    const int x = window.left - 1 + i % kLkTileSide;
    const int y = window.top - 1 + i / kLkTileSide;
    const float upper = sample_across(level, x, y, window.fraction.x);
    tile[i] = upper + (sample_across(level, x, y + 1, window.fraction.x) - upper) * window.fraction.y;
  }
  BARRIER();

  LkTemplate mine;
  Sum4 first = {0.0f, 0.0f, 0.0f, 0.0f};
  Sum4 second = first;
  const int column = THREAD % kLkWindow;
  UNROLL for (int i = 0; i < kLkRowsPerThread; ++i) {
    const int row = THREAD / kLkWindow * kLkRowsPerThread + i;
    SHARED_PTR const float* at = tile + (row + 1) * kLkTileSide + column + 1;
    const float w = lk_weight(column, window.left, level.width) * lk_weight(row, window.top, level.height);
    const float gx = 0.5f * (at[1] - at[-1]);
    const float gy = 0.5f * (at[kLkTileSide] - at[-kLkTileSide]);
    mine.value[i] = at[0];
    mine.weight[i] = w;
    mine.gx[i] = gx;
    mine.gy[i] = gy;
    first.a += w;
    first.b += w * gx;
    first.c += w * gy;
    second.a += w * gx * gx;
    second.b += w * gx * gy;
    second.c += w * gy * gy;
  }
  first = block_sum(first, shared, kLkThreads);
  second = block_sum(second, shared, kLkThreads);
  mine.system = lk_system(first, second);
  return mine;
}

DEVICE_FN Sum4 lk_compare(const LkTemplate* wanted, Level level, Point centre, SHARED_PTR float* shared) {
  const Window window = window_around(centre);
  const int x = window.left + THREAD % kLkWindow;
  const int y = window.top + THREAD / kLkWindow * kLkRowsPerThread;
  Sum4 sums = {0.0f, 0.0f, 0.0f, 0.0f};
  float upper = sample_across(level, x, y, window.fraction.x);
  UNROLL for (int i = 0; i < kLkRowsPerThread; ++i) {
    const float lower = sample_across(level, x, y + i + 1, window.fraction.x);
    const float difference = upper + (lower - upper) * window.fraction.y - wanted->value[i];
    const float weighted = wanted->weight[i] * difference;
    sums.a += weighted * wanted->gx[i];
    sums.b += weighted * wanted->gy[i];
    sums.c += weighted;
    sums.d += weighted * difference;
    upper = lower;
  }
  return block_sum(sums, shared, kLkThreads);
}

// Finds in `to` what surrounds `start` in `from`, coarse to fine, beginning at `guess`. Every thread gets
// the same sums, so all take the same path. `shared` holds kLkSharedFloats.
DEVICE_FN LkMatch lk_follow(GLOBAL const uchar* from_picture, GLOBAL const uchar* from_pyramid,
                            GLOBAL const uchar* to_picture, GLOBAL const uchar* to_pyramid, int width,
                            int height, Point start, Point guess, LkLevels levels, SHARED_PTR float* shared) {
  LkMatch match = {guess, 0.0f, 0.0f};
  for (int level = min(levels.coarsest, pyramid_levels(width, height) - 1); level >= levels.finest; --level) {
    const Level picture = level_of(to_picture, to_pyramid, width, height, level);
    const float size = (float)(1 << level);
    const LkTemplate wanted = lk_cut_template(level_of(from_picture, from_pyramid, width, height, level),
                                              make_point(start.x / size, start.y / size), shared);
    Point at = make_point(match.position.x / size, match.position.y / size);
    int iteration = 0;
    int done = 0;
    do {
      at = lk_confine(at, picture.width, picture.height);
      const Sum4 residual = lk_compare(&wanted, picture, at, shared);
      const Point update = lk_update(wanted.system, residual);
      at = make_point(at.x + update.x, at.y + update.y);
      match.mismatch = lk_mismatch(wanted.system, residual);
      ++iteration;
      done = lk_converged(update, level - levels.finest) | (iteration == kLkIterations);
    } while (!done);
    match.cornerness = wanted.system.cornerness;
    match.position = make_point(at.x * size, at.y * size);
  }
  return match;
}
