#include "core/ops/track/compute/robust/steps.h"

#include "core/base/simd.h"
#include "core/ops/track/compute/lucas_kanade.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/track/compute/robust/steps.cpp"
#include <hwy/foreach_target.h>

#include "core/ops/track/compute/robust/team-inl.h"

#include "core/ops/track/compute/robust/tracker-inl.h"

TEAM_BEGIN

void link_support(const Layout& layout, const Supports* earlier, int index, Point match, float weight,
                  Supports& supports) {
  record_support({}, layout, &supports, earlier ? &earlier->now : nullptr, earlier != nullptr, index, match,
                 weight);
}

void fit_each_layer(const Layout& layout, Supports& supports) {
  alignas(64) float support_weight[kMaxSupports];
  for (int index = 0; index < kLayers; ++index) fit_layer({support_weight}, layout, &supports, index);
}

Picture picture_of(const Pyramid& pyramid, const Layout& layout) {
  const Frame& frame = pyramid.frame();
  return {layout, &pyramid, frame.u, frame.v,
          chroma_zoom_of(layout, frame.chroma_shift_x, frame.chroma_shift_y)};
}

Sample step_point(const Pyramid& previous, const Pyramid& current, const Layout& layout,
                  const Supports& supports, const Point* seed, PointState& point) {
  const Picture picture = picture_of(current, layout);
  alignas(64) float support_weight[kMaxSupports];
  alignas(64) View view;
  alignas(64) SearchSpace search;
  alignas(64) FlowSpace flow;
  const Team team{support_weight, &view, &search, &flow};
  if (seed) return place_point(team, &picture, &point, *seed);
  const Picture before = picture_of(previous, layout);
  forecast_point(team, layout, &supports, &point);
  KEEP_LOOP for (int attempt = 0; attempt < kAttempts; ++attempt) {
    if (!is_wanted(layout, &point, attempt)) continue;
    if (attempt == kLocalFlow) flow_candidate(team, &before, &picture, &point);
    if (attempt >= kNearSearch) search_for_candidate(team, &picture, &point, attempt);
    test_candidate(team, &picture, &point, attempt);
  }
  return settle_point(team, &picture, &point);
}

TEAM_END

#if HWY_ONCE
namespace phaselens {
using namespace portable;

void follow_support(const Pyramid& previous, const Pyramid& current, const Layout& layout,
                    const Supports* earlier, int index, Supports& supports) {
  const Point start = support_start(layout, index);
  const LkMatch there = lk_follow(previous, current, start, start, support_levels(layout, 0));
  float weight = support_match_weight(layout, index, there);
  if (weight > 0) {
    const LkMatch back = lk_follow(current, previous, there.position, start, support_levels(layout, 1));
    weight *= support_return_weight(layout, start, back.position);
  }
  PHASELENS_SIMD_DISPATCH(link_support)(layout, earlier, index, there.position, weight, supports);
}

void fit_layers(const Layout& layout, Supports& supports) {
  PHASELENS_SIMD_DISPATCH(fit_each_layer)(layout, supports);
}

Sample track_robust_point(const Pyramid& previous, const Pyramid& current, const Layout& layout,
                          const Supports& supports, const Point* seed, PointState& point) {
  return PHASELENS_SIMD_DISPATCH(step_point)(previous, current, layout, supports, seed, point);
}

}  // namespace phaselens
#endif
