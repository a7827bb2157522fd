#pragma once

#include "cuda/runtime/dialect.h"

// The recursive filter that spreads sums along a line, there and back. It is linear, so the line is cut into
// runs that are swept at once, each in one thread's registers: a run first finds what it hands on and how
// much it lets through, and is then swept again from what the runs before it hand on.
//
// A run's links are those into each of its pixels from the one before, and then the one into the next run.
// A link across either end of the line is 0. `count`, `is_back` and `keeps` must be constants, or the run
// would not stay in registers.

DEVICE_FN float sweep(float* run, const float* links, int count, int is_back, int keeps, float carried) {
  UNROLL for (int step = 0; step < count; ++step) {
    const int i = is_back ? count - 1 - step : step;
    const float link = links[i + is_back];
    carried = link * carried + (run[i] - link * run[i]);
    if (keeps) run[i] = carried;
  }
  return carried;
}

// These take the direction at run time.

DEVICE_FN float handed_on_by(float* run, const float* links, int count, int is_back) {
  return is_back ? sweep(run, links, count, 1, 0, 0.0f) : sweep(run, links, count, 0, 0, 0.0f);
}

DEVICE_FN float let_through_by(const float* links, int count, int is_back) {
  const float first = links[0];
  const float last = links[count];
  float through = is_back ? last : first;
  UNROLL for (int i = 1; i < count; ++i) through *= links[i];
  return through;
}

DEVICE_FN void sweep_from(float* run, const float* links, int count, int is_back, float incoming) {
  if (is_back) {
    sweep(run, links, count, 1, 1, incoming);
  } else {
    sweep(run, links, count, 0, 1, incoming);
  }
}

// A line that is longer than a block can hold is visited a window at a time, there and back. The window at
// which it turns stays in registers, so a line of one window is read once and written once.
typedef struct {
  int window;
  int is_back;
  int arrives;
  int leaves;
} Visit;

DEVICE_FN Visit make_visit(int index, int windows) {
  const int is_back = index >= windows;
  const Visit visit = {is_back ? 2 * windows - 1 - index : index, is_back, index != windows,
                       index != windows - 1};
  return visit;
}
