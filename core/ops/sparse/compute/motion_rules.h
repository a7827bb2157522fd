#pragma once

#include "core/base/portable.h"

// How the motion mask is decided. It is all whole numbers, so every device finds the same mask.

PORTABLE_BEGIN

enum {
  kMotionThreads = 256,
  kExposureSamples = 2048,
  kCellLevel = 16,  // a cell's mean counts in sixteenths of a grey level
  kCellNeutral = 128 * kCellLevel,
  kGainOne = 256,
  // Gains, and offsets from -kExposureRange / 2 on, fit below this.
  kExposureRange = 8192,
  // A changed cell has moved if the grades of the nine around it add up to this.
  kSureGrade = 3
};

// The picture is looked at in square cells.
typedef struct {
  int width;
  int height;
  int cell_shift;
  int columns;
  int rows;
  int threshold;  // in kCellLevel
  int reach;      // in cells, for filling the inside of what moves
} MotionPlan;

// Luma counts from black, and chroma from grey.
typedef struct {
  int y;
  int u;
  int v;
} CellColor;

// How the brightness of the whole picture changed, as a factor and as a difference.
typedef struct {
  int gain;
  int offset;
} ExposureChange;

PORTABLE_FN int lesser_int(int a, int b) { return a < b ? a : b; }
PORTABLE_FN int greater_int(int a, int b) { return a > b ? a : b; }

PORTABLE_FN int exposure_samples(MotionPlan plan) {
  return lesser_int(plan.columns * plan.rows, kExposureSamples);
}

// A prime step visits every part of the picture.
PORTABLE_FN int sampled_cell(MotionPlan plan, int sample) {
  return sample * 1000003 % (plan.columns * plan.rows);
}

PORTABLE_FN int cell_gain(int before, int now) {
  return lesser_int((now + kCellLevel) * kGainOne / (before + kCellLevel), kExposureRange - 1);
}

// How far a value lies outside the span of three others.
PORTABLE_FN int distance_outside(int value, int a, int b, int c) {
  const int low = lesser_int(a, lesser_int(b, c));
  const int high = greater_int(a, greater_int(b, c));
  return greater_int(0, greater_int(low - value, value - high));
}

// A camera's tone curve passes on anything from none to all of an exposure change, so only what lies beyond
// counts. `contrast` is the range of luma around the cell, where a trembling camera changes most.
PORTABLE_FN int change_grade(CellColor before, CellColor now, int contrast, ExposureChange exposure,
                             int threshold) {
  const int change =
      distance_outside(now.y, before.y, before.y * exposure.gain / kGainOne, before.y + exposure.offset) +
      distance_outside(now.u, before.u, before.u * exposure.gain / kGainOne, before.u) +
      distance_outside(now.v, before.v, before.v * exposure.gain / kGainOne, before.v) - contrast / 8;
  return change > 3 * threshold ? kSureGrade : (change > threshold ? 1 : 0);
}

// The plain inside of a moving thing does not change, so it is told by the distances to cells that moved.
// Any distance above the reach means none.
PORTABLE_FN int is_enclosed(int left, int right, int up, int down, int reach) {
  const int sides = (left <= reach) + (right <= reach) + (up <= reach) + (down <= reach);
  return (sides >= 3) | (lesser_int(left + right, up + down) <= reach / 2);
}

PORTABLE_END
