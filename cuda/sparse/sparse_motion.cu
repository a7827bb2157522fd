#include "core/ops/sparse/compute/block_rules.h"
#include "core/ops/sparse/compute/motion_rules.h"
#include "cuda/runtime/dialect.h"

// The motion mask. Unless a kernel says otherwise, a thread works on one cell.

DEVICE_FN int thread_in_grid() { return BLOCK_X * kMotionThreads + THREAD; }

// Cells at the edge repeat its last pixels.
DEVICE_FN int cell_mean(GLOBAL const uchar* plane, int width, int height, int column, int row, int shift_x,
                        int shift_y) {
  int sum = 0;
  for (int y = row << shift_y; y < (row + 1) << shift_y; ++y) {
    for (int x = column << shift_x; x < (column + 1) << shift_x; ++x)
      sum += plane[lesser_int(y, height - 1) * width + lesser_int(x, width - 1)];
  }
  return sum * kCellLevel >> (shift_x + shift_y);
}

KERNEL(kMotionThreads)
motion_cells(GLOBAL const uchar* RESTRICT planes, GLOBAL short* RESTRICT colors, MotionPlan plan, int black,
             int chroma_shift_x, int chroma_shift_y) {
  const int cells = plan.columns * plan.rows;
  const int cell = thread_in_grid();
  if (cell >= cells) return;
  const int column = cell % plan.columns;
  const int row = cell / plan.columns;
  const int shift = plan.cell_shift;
  colors[cell] =
      (short)greater_int(cell_mean(planes, plan.width, plan.height, column, row, shift, shift) - black, 0);
  const int width = (plan.width + chroma_shift_x) >> chroma_shift_x;
  const int height = (plan.height + chroma_shift_y) >> chroma_shift_y;
  for (int i = 0; i < 2; ++i) {
    const int mean = cell_mean(planes + plan.width * plan.height + i * width * height, width, height, column,
                               row, shift - chroma_shift_x, shift - chroma_shift_y);
    colors[(i + 1) * cells + cell] = (short)(mean - kCellNeutral);
  }
}

// One block finds the median gain and offset of the samples, a bit at a time.
KERNEL(kMotionThreads)
motion_exposure(GLOBAL const short* RESTRICT before, GLOBAL const short* RESTRICT now,
                GLOBAL ExposureChange* RESTRICT exposure, MotionPlan plan) {
  SHARED float scratch[BLOCK_SUM_FLOATS(kMotionThreads)];
  SHARED short gains[kExposureSamples];
  SHARED short offsets[kExposureSamples];
  const int samples = exposure_samples(plan);
  if (samples == 0) return;
  for (int sample = THREAD; sample < samples; sample += kMotionThreads) {
    const int cell = sampled_cell(plan, sample);
    gains[sample] = (short)cell_gain(before[cell], now[cell]);
    offsets[sample] = (short)(now[cell] - before[cell]);
  }
  const int rank = (samples - 1) / 2;
  ExposureChange median = {0, -kExposureRange / 2};
  for (int step = kExposureRange / 2; step > 0; step /= 2) {
    Sum4 below = {0.0f, 0.0f, 0.0f, 0.0f};
    for (int sample = THREAD; sample < samples; sample += kMotionThreads) {
      below.a += gains[sample] < median.gain + step ? 1.0f : 0.0f;
      below.b += offsets[sample] < median.offset + step ? 1.0f : 0.0f;
    }
    below = block_sum(below, scratch, kMotionThreads);
    median.gain += below.a <= (float)rank ? step : 0;
    median.offset += below.b <= (float)rank ? step : 0;
  }
  if (THREAD == 0) *exposure = median;
  BARRIER();
}

// One of the nine cells around, with the edge repeated.
DEVICE_FN int cell_around(MotionPlan plan, int column, int row, int which) {
  return clamp_int(row + which / 3 - 1, 0, plan.rows - 1) * plan.columns +
         clamp_int(column + which % 3 - 1, 0, plan.columns - 1);
}

DEVICE_FN CellColor color_of(GLOBAL const short* colors, int cells, int cell) {
  const CellColor color = {colors[cell], colors[cells + cell], colors[2 * cells + cell]};
  return color;
}

DEVICE_FN int grade_of(GLOBAL const short* before, GLOBAL const short* now, MotionPlan plan,
                       ExposureChange exposure, int cell) {
  int low = before[cell];
  int high = low;
  UNROLL for (int which = 0; which < 9; ++which) {
    const int luma = before[cell_around(plan, cell % plan.columns, cell / plan.columns, which)];
    low = lesser_int(low, luma);
    high = greater_int(high, luma);
  }
  const int cells = plan.columns * plan.rows;
  return change_grade(color_of(before, cells, cell), color_of(now, cells, cell), high - low, exposure,
                      plan.threshold);
}

// Few cells are in doubt, so those grade their neighbours again, which saves a launch.
KERNEL(kMotionThreads)
motion_changes(GLOBAL const short* RESTRICT before, GLOBAL const short* RESTRICT now,
               GLOBAL const ExposureChange* RESTRICT exposure, GLOBAL uchar* RESTRICT moved,
               MotionPlan plan) {
  const int cell = thread_in_grid();
  if (cell >= plan.columns * plan.rows) return;
  int grades = grade_of(before, now, plan, *exposure, cell);
  for (int which = 0; which < 9 && grades > 0 && grades < kSureGrade; ++which) {
    const int other = cell_around(plan, cell % plan.columns, cell / plan.columns, which);
    if (which != 4) grades += grade_of(before, now, plan, *exposure, other);
  }
  moved[cell] = grades >= kSureGrade;
}

// `room` is the count of cells that lie that way.
DEVICE_FN int gap_to_moved(GLOBAL const uchar* from, int step, int room, int reach) {
  int gap = reach + 1;
  for (int distance = lesser_int(room, reach); distance >= 0; --distance)
    gap = from[distance * step] != 0 ? distance : gap;
  return gap;
}

KERNEL(kMotionThreads)
motion_fill(GLOBAL const uchar* RESTRICT moved, GLOBAL uchar* RESTRICT filled, MotionPlan plan) {
  const int cell = thread_in_grid();
  if (cell >= plan.columns * plan.rows) return;
  const int column = cell % plan.columns;
  const int row = cell / plan.columns;
  filled[cell] = (uchar)is_enclosed(gap_to_moved(moved + cell, -1, column, plan.reach),
                                    gap_to_moved(moved + cell, 1, plan.columns - 1 - column, plan.reach),
                                    gap_to_moved(moved + cell, -plan.columns, row, plan.reach),
                                    gap_to_moved(moved + cell, plan.columns, plan.rows - 1 - row, plan.reach),
                                    plan.reach);
}

// A thread paints one column of pixels of a cell, and BLOCK_Y is the cell's row. The mask grows by one cell.
KERNEL(kMotionThreads)
motion_paint(GLOBAL const uchar* RESTRICT filled, GLOBAL ushort* RESTRICT mask, MotionPlan plan) {
  const int x = thread_in_grid();
  if (x >= plan.width) return;
  int is_marked = 0;
  UNROLL for (int which = 0; which < 9; ++which) {
    is_marked |= filled[cell_around(plan, x >> plan.cell_shift, BLOCK_Y, which)];
  }
  for (int y = BLOCK_Y << plan.cell_shift; y < lesser_int((BLOCK_Y + 1) << plan.cell_shift, plan.height); ++y)
    mask[y * plan.width + x] = (ushort)(is_marked * kMaskOne);
}
