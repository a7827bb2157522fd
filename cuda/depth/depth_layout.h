#pragma once

#include "core/base/portable.h"

// How the depth kernels share out their work, and lay out what they hand on.

PORTABLE_BEGIN

enum {
  kDepthThreads = 256,
  kDepthTileWidth = 64,
  kDepthTileHeight = 16,
  // Levels of the pyramid up to this area are not worth a launch each.
  kSmallLevelArea = 4096,

  // The pixels that a thread holds in registers while sums are spread along rows, and along columns.
  kRowRun = 8,
  kColumnRun = 68,
  // A block holds this much of a row at once.
  kRowWindow = kDepthThreads * kRowRun,
  // A block holds a strip of adjacent columns: one memory sector across at least, and a warp's width at most.
  kNarrowestStrip = 8,
  kWidestStrip = 32,
};

// What depth_fit_planes finds out about a sample.
typedef struct {
  Point slope;
  float trust;
} SampleFit;

PORTABLE_FN int padded_width(int width) { return (width + kWidestStrip - 1) / kWidestStrip * kWidestStrip; }

// Planes of sums and links are stored as one widest strip after another. A row of a strip is then a whole
// cache line, and the step down a column is a constant, which costs no registers.
PORTABLE_FN size_t place_in_strips(int width, int height, int plane, int x, int y) {
  const size_t strip = (plane * padded_width(width) + x) / kWidestStrip;
  return (strip * height + y) * kWidestStrip + x % kWidestStrip;
}

// The rows of a strip that a block holds at once.
PORTABLE_FN int strip_window(int columns) { return kDepthThreads / columns * kColumnRun; }

// The widest strip that a block holds whole, if there is one.
PORTABLE_FN int strip_columns(int height) {
  int columns = kWidestStrip;
  while (columns > kNarrowestStrip && strip_window(columns) < height) columns /= 2;
  return columns;
}

PORTABLE_END
