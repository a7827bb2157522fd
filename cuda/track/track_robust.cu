#include "cuda/track/team.cuh"

#include "core/ops/track/compute/robust/tracker-inl.h"

enum { kForecastSums = (int)kFitSums > (int)kLayers ? (int)kFitSums : (int)kLayers };

// Follows the support points from the previous frame to the current one, a block for each.
KERNEL(kTeamThreads)
follow_supports(GLOBAL const uchar* RESTRICT previous, GLOBAL const uchar* RESTRICT previous_pyramid,
                GLOBAL const uchar* RESTRICT current, GLOBAL const uchar* RESTRICT current_pyramid, int width,
                int height, GLOBAL const Supports* RESTRICT earlier, int has_earlier,
                GLOBAL Supports* supports, Layout layout) {
  SHARED float shared[kLkSharedFloats];
  SHARED ExchangeRow exchange[2];
  if (width == 0) return;
  const Point start = support_start(layout, BLOCK_X);

  // The way there, then the way back if the match is any good. A loop keeps one copy of the code.
  Point there = start;
  float weight = 1.0f;
  int back = 0;
  do {
    const LkMatch match = lk_follow(back ? current : previous, back ? current_pyramid : previous_pyramid,
                                    back ? previous : current, back ? previous_pyramid : current_pyramid,
                                    width, height, there, start, support_levels(layout, back), shared);
    weight *= back ? support_return_weight(layout, start, match.position)
                   : support_match_weight(layout, BLOCK_X, match);
    if (!back) there = match.position;
    ++back;
  } while ((back == 1) & (weight > 0.0f));
  const Team team = {exchange, 0, 0, 0, 0};
  record_support(team, layout, supports, &earlier->now, has_earlier, BLOCK_X, there, weight);
  BARRIER();
}

// A block for each layer.
KERNEL(kTeamThreads)
fit_layers(GLOBAL Supports* supports, Layout layout) {
  SHARED ExchangeRow exchange[kFitSums];
  SHARED float support_weight[kMaxSupports];
  if (layout.supports == 0) return;
  const Team team = {exchange, support_weight, 0, 0, 0};
  fit_layer(team, layout, supports, BLOCK_X);
  BARRIER();
}

// The kernels below have a block for each point from `first` on. Those that take attempts have a row of
// blocks for each, which mostly leave at once.

KERNEL(kTeamThreads)
place_points(GLOBAL const uchar* RESTRICT planes, GLOBAL const uchar* RESTRICT pyramid, FrameShape shape,
             GLOBAL PointState* points, int first, GLOBAL const Seed* RESTRICT seeds,
             GLOBAL Sample* samples) {
  SHARED View view;
  if (shape.width == 0) return;
  const Team team = {0, 0, &view, 0, 0};
  const Picture picture = picture_of(planes, pyramid, shape);
  const int index = first + BLOCK_X;
  const Sample sample = place_point(team, &picture, points + index, seeds[index].position);
  if (TEAM_LEADER) samples[index] = sample;
  BARRIER();
}

KERNEL(kTeamThreads)
forecast_points(GLOBAL const Supports* RESTRICT supports, Layout layout, GLOBAL PointState* points,
                int first) {
  SHARED ExchangeRow exchange[kForecastSums];
  SHARED float support_weight[kMaxSupports];
  if (layout.supports == 0) return;
  const Team team = {exchange, support_weight, 0, 0, 0};
  forecast_point(team, layout, supports, points + first + BLOCK_X);
  BARRIER();
}

KERNEL(kTeamThreads)
flow_points(GLOBAL const uchar* RESTRICT planes, GLOBAL const uchar* RESTRICT pyramid, FrameShape shape,
            GLOBAL PointState* points, int first, GLOBAL const uchar* RESTRICT previous_planes,
            GLOBAL const uchar* RESTRICT previous_pyramid, FrameShape previous_shape) {
  SHARED ExchangeRow exchange[2];
  SHARED FlowSpace flow;
  if (shape.width == 0) return;
  GLOBAL PointState* point = points + first + BLOCK_X;
  if (!is_wanted(shape.layout, point, kLocalFlow)) return;
  const Team team = {exchange, 0, 0, 0, &flow};
  const Picture before = picture_of(previous_planes, previous_pyramid, previous_shape);
  const Picture picture = picture_of(planes, pyramid, shape);
  flow_candidate(team, &before, &picture, point);
  BARRIER();
}

KERNEL(kTeamThreads)
search_for_points(GLOBAL const uchar* RESTRICT planes, GLOBAL const uchar* RESTRICT pyramid, FrameShape shape,
                  GLOBAL PointState* points, int first) {
  SHARED ExchangeRow exchange[kSearchSums];
  SHARED SearchSpace search;
  if (shape.width == 0) return;
  GLOBAL PointState* point = points + first + BLOCK_X;
  if (!is_wanted(shape.layout, point, kNearSearch + BLOCK_Y)) return;
  const Team team = {exchange, 0, 0, &search, 0};
  const Picture picture = picture_of(planes, pyramid, shape);
  search_for_candidate(team, &picture, point, kNearSearch + BLOCK_Y);
  BARRIER();
}

KERNEL(kTeamThreads)
test_candidates(GLOBAL const uchar* RESTRICT planes, GLOBAL const uchar* RESTRICT pyramid, FrameShape shape,
                GLOBAL PointState* points, int first, int first_attempt) {
  SHARED ExchangeRow exchange[kAlignSums];
  SHARED View view;
  if (shape.width == 0) return;
  GLOBAL PointState* point = points + first + BLOCK_X;
  if (!is_wanted(shape.layout, point, first_attempt + BLOCK_Y)) return;
  const Team team = {exchange, 0, &view, 0, 0};
  const Picture picture = picture_of(planes, pyramid, shape);
  test_candidate(team, &picture, point, first_attempt + BLOCK_Y);
  BARRIER();
}

KERNEL(kTeamThreads)
settle_points(GLOBAL const uchar* RESTRICT planes, GLOBAL const uchar* RESTRICT pyramid, FrameShape shape,
              GLOBAL PointState* points, int first, GLOBAL Sample* samples) {
  SHARED View view;
  if (shape.width == 0) return;
  const Team team = {0, 0, &view, 0, 0};
  const Picture picture = picture_of(planes, pyramid, shape);
  const Sample sample = settle_point(team, &picture, points + first + BLOCK_X);
  if (TEAM_LEADER) samples[first + BLOCK_X] = sample;
  BARRIER();
}
