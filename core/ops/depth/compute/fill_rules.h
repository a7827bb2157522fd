#pragma once

#include "core/base/portable.h"

// What the CPU code and the kernels both need to know about closing gaps and filling holes. Depth and inverse
// depth are 0 where they are missing.

PORTABLE_BEGIN

enum {
  // Radii. Samples grow enough to join a LiDAR's lines, and shrink back only in part: shrinking all the way
  // would give each gap the depth of its farther line.
  kGrowX = 2,
  kGrowY = 3,
  kShrink = 1,
  kBlurX = 1,
  kBlurY = 3,
};

PORTABLE_FN float lesser(float a, float b) { return a < b ? a : b; }
PORTABLE_FN float greater(float a, float b) { return a > b ? a : b; }

PORTABLE_FN float invert_present(float value) { return value > 0.0f ? 1.0f / value : 0.0f; }

// So that the nearest sample is a plain minimum.
PORTABLE_FN float missing_as_far(float depth) { return depth > 0.0f ? depth : 1e30f; }
PORTABLE_FN float far_as_missing(float depth) { return depth < 1e30f ? depth : 0.0f; }

// A triangle whose taps add up to 1.
PORTABLE_FN float blur_weight(int offset, int radius) {
  return (float)(radius + 1 - (offset < 0 ? -offset : offset)) / (float)((radius + 1) * (radius + 1));
}

// A measurement is better than an estimate, unless it is far off: then it was seen through something.
PORTABLE_FN float prefer_sample(float estimate, float sample) {
  return fabs(sample - estimate) < 0.15f * estimate ? sample : estimate;
}

// Holes are filled from a pyramid whose levels lie one after another, down to a single pixel. With each value
// goes a gap: the side of the block that it had to be fetched from.
typedef struct {
  int offset;
  int width;
  int height;
  int side;  // of one of its pixels, in the picture's
} FillLevel;

PORTABLE_FN FillLevel picture_level(int width, int height) {
  const FillLevel level = {0, width, height, 1};
  return level;
}

PORTABLE_FN int level_area(FillLevel level) { return level.width * level.height; }

PORTABLE_FN FillLevel coarser_level(FillLevel level) {
  const FillLevel coarser = {level.offset + level_area(level), (level.width + 1) / 2, (level.height + 1) / 2,
                             2 * level.side};
  return coarser;
}

PORTABLE_FN float mean_of_present(float a, float b, float c, float d) {
  const int count = (a > 0.0f) + (b > 0.0f) + (c > 0.0f) + (d > 0.0f);
  return (a + b + c + d) / (float)(count > 1 ? count : 1);
}

// A pixel lies between its parent and this neighbour of it, three times as close to the parent.
PORTABLE_FN int second_parent(int index, int parents) {
  return clamp_int(index / 2 + 2 * (index & 1) - 1, 0, parents - 1);
}
PORTABLE_FN float between_parents(float first, float second) { return 0.75f * first + 0.25f * second; }

// From 1 among the samples to 0 far from them.
PORTABLE_FN float nearness(float gap, float spacing) {
  const float distance = gap / (3.0f * greater(spacing, 4.0f));
  return 1.0f / (1.0f + distance * distance);
}

PORTABLE_END
