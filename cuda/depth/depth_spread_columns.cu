#include "core/ops/depth/compute/spread_rules.h"
#include "cuda/depth/depth_layout.h"
#include "cuda/depth/sweep.cuh"

// `rows` is how many the column has left, and `count` is a constant.
DEVICE_FN void load_down(float* run, GLOBAL const float* top, int count, int rows) {
  UNROLL for (int i = 0; i < count; ++i) run[i] = i < rows ? top[i * kWidestStrip] : 0.0f;
}

DEVICE_FN void store_down(GLOBAL float* top, const float* run, int count, int rows) {
  UNROLL for (int i = 0; i < count; ++i) {
    if (i < rows) top[i * kWidestStrip] = run[i];
  }
}

// Takes `carried` through all the runs of the thread's column. Gives what it was on reaching the thread's
// own.
DEVICE_FN float hand_down(SHARED_PTR const float* handed_on, SHARED_PTR const float* let_through, int columns,
                          int is_back, float* carried) {
  float incoming = 0.0f;
  for (int passed = 0; passed < kDepthThreads; passed += columns) {
    const int other = (is_back ? kDepthThreads - columns - passed : passed) + THREAD % columns;
    if (other == THREAD) incoming = *carried;
    *carried = let_through[other] * *carried + handed_on[other];
  }
  return incoming;
}

// Both rounds of spreading along columns. A block has one plane of a strip, and adjacent threads have
// adjacent columns. A strip's planes go to adjacent blocks, which then find its links in the cache.
KERNEL(kDepthThreads)
depth_spread_columns(GLOBAL float* RESTRICT sums, GLOBAL const float* RESTRICT all_links, int width,
                     int height, int columns) {
  SHARED float handed_on[kDepthThreads];
  SHARED float let_through[kDepthThreads];
  if (width == 0) return;
  const int x = BLOCK_X / kSumPlanes * columns + THREAD % columns;
  const int windows = (height + strip_window(columns) - 1) / strip_window(columns);
  float run[kColumnRun];
  float links[kColumnRun + 1];
  float between_windows = 0.0f;
  for (int index = 0; index < kSpreadRounds * 2 * windows; ++index) {
    const int round = index / (2 * windows);
    const Visit visit = make_visit(index % (2 * windows), windows);
    const int top = visit.window * strip_window(columns) + THREAD / columns * kColumnRun;
    const int rows = x < width ? height - top : 0;
    const int y = top < height ? top : 0;
    GLOBAL float* own = sums + place_in_strips(width, height, BLOCK_X % kSumPlanes, x, y);
    // The top window stays in registers from one round to the next.
    const int is_kept = visit.window == 0 && (visit.is_back ? round + 1 < kSpreadRounds : round > 0);

    if (visit.arrives && rows > 0) {
      load_down(links, all_links + place_in_strips(width, height, round, x, y), kColumnRun + 1, rows);
      if (visit.is_back || !is_kept) load_down(run, own, kColumnRun, rows);
    }
    handed_on[THREAD] = rows > 0 ? handed_on_by(run, links, kColumnRun, visit.is_back) : 0.0f;
    let_through[THREAD] = rows > 0 ? let_through_by(links, kColumnRun, visit.is_back) : 0.0f;
    BARRIER();

    const float incoming = hand_down(handed_on, let_through, columns, visit.is_back, &between_windows);
    if (rows > 0) {
      sweep_from(run, links, kColumnRun, visit.is_back, incoming);
      if (visit.leaves && !(visit.is_back && is_kept)) store_down(own, run, kColumnRun, rows);
    }
    BARRIER();
  }
}
