#include "cuda/track/team.cuh"

#include "core/ops/track/compute/features/fusion.h"
#include "core/ops/track/compute/robust/common-inl.h"

#include "core/ops/track/compute/features/match-inl.h"

// A block for each new point from `first` on: its feature, of unit length.
KERNEL(kTeamThreads)
describe_queries(GLOBAL const float* RESTRICT map, FeatureGrid grid, Layout layout,
                 GLOBAL const Seed* RESTRICT seeds, int first, GLOBAL float* queries) {
  SHARED ExchangeRow exchange[1];
  if (grid.channels == 0) return;
  const Point seed = seeds[first + BLOCK_X].position;
  const Point place =
      in_cells(layout, grid, make_point(seed.x * layout.per_pixel, seed.y * layout.per_pixel));
  GLOBAL float* query = queries + (size_t)(first + BLOCK_X) * grid.channels;
  float part = 0.0f;
  FOR_LANES(channel, 0, grid.channels) {
    query[channel] = feature_at(map, grid, place, channel);
    part += squared(query[channel]);
  }
  const Team team = {exchange, 0, 0, 0, 0};
  float length2 = 0.0f;
  team_sums(team, &part, &length2, 1);
  FOR_LANES(channel, 0, grid.channels) query[channel] /= sqrt(length2 + 1e-12f);
  BARRIER();
}

// A thread for each cell, and a column of blocks for each kQueriesAtOnce points, which share each read of the
// map. A warp reads neighbouring cells, and the same value of a query.
KERNEL(kVolumeThreads)
cost_volume(GLOBAL const float* RESTRICT map, FeatureGrid grid, GLOBAL const float* RESTRICT queries,
            int first, int end, GLOBAL float* RESTRICT volumes) {
  const int cells = cell_count(grid);
  const int cell = BLOCK_Y * kVolumeThreads + THREAD;
  if (cell >= cells) return;
  const int point = first + BLOCK_X * kQueriesAtOnce;
  GLOBAL const uchar* levels = (GLOBAL const uchar*)(map + cells) + cell;
  GLOBAL const float* query = queries + (size_t)point * grid.channels;
  const int last = end - 1 - point;
  float sums[kQueriesAtOnce];
  clear_lanes(sums, kQueriesAtOnce);
  for (int channel = 0; channel < grid.channels; ++channel) {
    const float value = (float)(levels[(size_t)channel * cells] - kFeatureZero);
    UNROLL for (int q = 0; q < kQueriesAtOnce; ++q) {
      sums[q] = fma(value, query[(q < last ? q : last) * grid.channels + channel], sums[q]);
    }
  }
  UNROLL for (int q = 0; q < kQueriesAtOnce; ++q) {
    if (q <= last) volumes[(size_t)(point + q) * cells + cell] = sums[q] * map[cell];
  }
}

// A block for each point from `first` on.
KERNEL(kTeamThreads)
soft_argmax(GLOBAL const float* RESTRICT volumes, FeatureGrid grid, Layout layout, GLOBAL PointState* points,
            int first, GLOBAL Sample* samples) {
  SHARED ExchangeRow exchange[2];
  if (grid.channels == 0) return;
  const int index = first + BLOCK_X;
  const Team team = {exchange, 0, 0, 0, 0};
  fuse_features(team, layout, grid, volumes + (size_t)index * cell_count(grid), points + index,
                samples + index);
  BARRIER();
}
