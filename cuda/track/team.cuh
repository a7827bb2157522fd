#pragma once

#include "cuda/runtime/dialect.h"

#include "core/ops/track/compute/robust/deformation.h"
#include "cuda/track/lucas_kanade.cuh"

// A team, as core/ops/track/compute/robust/team-inl.h describes it, on a device: a block whose threads are
// its lanes.

#define TEAM_BEGIN
#define TEAM_END
#define TEAM_FN DEVICE_FN
#define TEAM_SYNC() BARRIER()
#define TEAM_LEADER (THREAD == 0)
#define FOR_LANES(i, begin, end) for (int i = (begin) + THREAD; i < (end); i += kTeamThreads)
#define LOAD(address) (*(address))
#define STORE(address, lanes) (*(address) = (lanes))
#define KEEP_LOOP _Pragma("unroll 1")

typedef float Lanes;

DEVICE_FN Lanes if_less(Lanes a, Lanes b, Lanes then, Lanes otherwise) { return a < b ? then : otherwise; }

DEVICE_FN Lanes lane_indices(int first) { return (float)first; }

// Reductions pass through rows of shared memory: one for each sum, two for team_best.
typedef struct {
  float parts[kTeamThreads];
  float total;  // also keeps the rows on different banks
} ExchangeRow;

// A kernel supplies only the shared memory that its stage uses.
typedef struct {
  SHARED_PTR ExchangeRow* exchange;
  SHARED_PTR float* support_weight;
  SHARED_PTR View* view;
  SHARED_PTR SearchSpace* search;
  SHARED_PTR FlowSpace* flow;
} Team;

// A thread adds up each row, in a fixed order, so dozens of sums take no longer than one.
DEVICE_FN void team_sums(Team team, const Lanes* parts, float* sums, int count) {
  UNROLL for (int i = 0; i < count; ++i) team.exchange[i].parts[THREAD] = parts[i];
  BARRIER();
  if (THREAD < count) {
    SHARED_PTR const float* row = team.exchange[THREAD].parts;
    Sum4 sum = {0.0f, 0.0f, 0.0f, 0.0f};
    for (int i = 0; i < kTeamThreads; i += 4) {
      sum.a += row[i];
      sum.b += row[i + 1];
      sum.c += row[i + 2];
      sum.d += row[i + 3];
    }
    team.exchange[THREAD].total = (sum.a + sum.b) + (sum.c + sum.d);
  }
  BARRIER();
  UNROLL for (int i = 0; i < count; ++i) sums[i] = team.exchange[i].total;
}

typedef struct {
  Lanes score;
  Lanes index;
} Best;

// Ties go to the lowest index.
DEVICE_FN Winner team_best(Team team, Best best) {
  team.exchange[0].parts[THREAD] = best.score;
  team.exchange[1].parts[THREAD] = best.index;
  BARRIER();
  if (TEAM_LEADER) {
    for (int i = 1; i < kTeamThreads; ++i) {
      const Best other = {team.exchange[0].parts[i], team.exchange[1].parts[i]};
      if (other.score > best.score || (other.score == best.score && other.index < best.index)) best = other;
    }
    team.exchange[0].total = best.score;
    team.exchange[1].total = best.index;
  }
  BARRIER();
  const Winner winner = {team.exchange[0].total, (int)team.exchange[1].total};
  return winner;
}

typedef struct {
  Layout layout;
  Level luma;
  GLOBAL const uchar* pyramid;
  Level u;
  Level v;
  Point chroma_zoom;
} Picture;

DEVICE_FN Picture picture_of(GLOBAL const uchar* planes, GLOBAL const uchar* pyramid, FrameShape shape) {
  const Level luma = {planes, shape.width, shape.height};
  const Level u = {planes + shape.width * shape.height, level_side(shape.width, shape.chroma_shift_x),
                   level_side(shape.height, shape.chroma_shift_y)};
  const Level v = {u.pixels + u.width * u.height, u.width, u.height};
  const Point chroma_zoom = chroma_zoom_of(shape.layout, shape.chroma_shift_x, shape.chroma_shift_y);
  const Picture picture = {shape.layout, luma, pyramid, u, v, chroma_zoom};
  return picture;
}

DEVICE_FN Level luma_level(const Picture* picture, int level) {
  return level_of(picture->luma.pixels, picture->pyramid, picture->luma.width, picture->luma.height, level);
}

DEVICE_FN Lanes sample_level(Level level, Lanes x, Lanes y) {
  x = clamp_float(x - 0.5f, 0.0f, (float)(level.width - 1));
  y = clamp_float(y - 0.5f, 0.0f, (float)(level.height - 1));
  const int column = (int)x;
  const int row = (int)y;
  const float above = sample_across(level, column, row, x - (float)column);
  return above + (sample_across(level, column, row + 1, x - (float)column) - above) * (y - (float)row);
}
