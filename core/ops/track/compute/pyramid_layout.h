#pragma once

#include "core/base/portable.h"

// Level 0 is the picture. Each further level halves it, rounding up, with a [1 3 3 1] / 8 filter, so that a
// position on level n is exactly the position in the picture over 2^n. Levels from 1 on share one buffer.

PORTABLE_BEGIN

// NOLINTNEXTLINE(performance-enum-size): this is C too
enum {
  kMaxPyramidLevels = 8,
  kSmallestLevelSide = 20,
  // A block of the device kernel writes a square of the coarser of its two levels.
  kPyramidTile = 16,
  kPyramidThreads = kPyramidTile * kPyramidTile,
};

PORTABLE_FN int level_side(int side, int level) { return (side + (1 << level) - 1) >> level; }

PORTABLE_FN int pyramid_levels(int width, int height) {
  const int side = width < height ? width : height;
  int levels = 1;
  while (levels < kMaxPyramidLevels && level_side(side, levels) >= kSmallestLevelSide) ++levels;
  return levels;
}

// Where a level starts in the shared buffer.
PORTABLE_FN int level_offset(int width, int height, int level) {
  int offset = 0;
  for (int finer = 1; finer < level; ++finer) offset += level_side(width, finer) * level_side(height, finer);
  return offset;
}

PORTABLE_END
