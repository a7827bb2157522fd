#include "core/ops/track/compute/features/steps.h"

#include <algorithm>
#include <bit>

#include "core/base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/track/compute/features/steps.cpp"
#include <hwy/foreach_target.h>

#include "core/ops/track/compute/robust/team-inl.h"

#include "core/ops/track/compute/robust/common-inl.h"

#include "core/ops/track/compute/features/match-inl.h"

TEAM_BEGIN

void interpolate_feature(const FeatureMap& map, Point place, float* query) {
  for (int channel = 0; channel < map.grid().channels; ++channel)
    query[channel] = feature_at(map.data(), map.grid(), place, channel);
}

// Each load of the map serves all the queries. Spare ones repeat the last.
void correlate(const FeatureMap& map, const float* queries, int count, float* volumes) {
  const hn::Rebind<std::uint8_t, Floats> bytes;
  const std::ptrdiff_t cells = cell_count(map.grid());
  const std::ptrdiff_t channels = map.grid().channels;
  const auto* planes = reinterpret_cast<const std::uint8_t*>(map.data() + cells);
  const float* query[kQueriesAtOnce];
  for (int q = 0; q < kQueriesAtOnce; ++q) query[q] = queries + std::min(q, count - 1) * channels;
  FOR_LANES(i, 0, cells) {
    Lanes sums[kQueriesAtOnce];
    clear_lanes(sums, kQueriesAtOnce);
    for (int c = 0; c < channels; ++c) {
      const auto levels = hn::PromoteTo(Integers(), hn::LoadU(bytes, planes + c * cells + i));
      const Lanes value = Lanes(hn::ConvertTo(Floats(), levels)) - static_cast<float>(kFeatureZero);
      UNROLL for (int q = 0; q < kQueriesAtOnce; ++q) {
        sums[q] = hn::MulAdd(value.vector, hn::Set(Floats(), query[q][c]), sums[q].vector);
      }
    }
    for (int q = 0; q < count; ++q) STORE(volumes + q * cells + i, sums[q] * LOAD(map.data() + i));
  }
}

void fuse_point(const Layout& layout, const FeatureGrid& grid, const float* volume, PointState& point,
                Sample& sample) {
  fuse_features({}, layout, grid, volume, &point, &sample);
}

TEAM_END

#if HWY_ONCE
namespace phaselens {
using namespace portable;

void describe_query(const FeatureMap& map, const Layout& layout, Point seed, float* query) {
  const Point place = make_point(seed.x * layout.per_pixel, seed.y * layout.per_pixel);
  PHASELENS_SIMD_DISPATCH(interpolate_feature)(map, in_cells(layout, map.grid(), place), query);
  const std::span feature(query, map.grid().channels);
  float length2 = 1e-12F;
  for (const float value : feature) length2 += value * value;
  for (float& value : feature) value /= std::sqrt(length2);
}

void fill_cost_volumes(const FeatureMap& map, const float* queries, int count, float* volumes) {
  PHASELENS_SIMD_DISPATCH(correlate)(map, queries, count, volumes);
}

void match_features(const Layout& layout, const FeatureGrid& grid, const float* volume, PointState& point,
                    TrackSample& sample) {
  auto fused = std::bit_cast<Sample>(sample);
  PHASELENS_SIMD_DISPATCH(fuse_point)(layout, grid, volume, point, fused);
  sample = std::bit_cast<TrackSample>(fused);
}

}  // namespace phaselens
#endif
