#include "core/ops/depth/compute/plain_loops.h"
// The rules must come after it.
#include <algorithm>

#include "core/base/simd.h"
#include "core/ops/depth/compute/depth_passes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/depth/compute/spread_passes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace phaselens::HWY_NAMESPACE {
namespace {

using namespace portable;

namespace hn = hwy::HWY_NAMESPACE;

using Channels = hn::CappedTag<float, kSumChannels>;

void link_row(const unsigned* colors, const unsigned* others, const float* gaps, int count,
              const DepthPlan plan, int is_vertical, float* HWY_RESTRICT first, float* HWY_RESTRICT second) {
  for (int x = 0; x < count; ++x) {
    const float spacing = local_spacing(gaps[x], plan);
    const float distance = distance_cost(spacing);
    const float edge = edge_cost(color_contrast(colors[x], others[x]), spacing, plan);
    first[x] = link_strength(distance, edge, 0, is_vertical);
    second[x] = link_strength(distance, edge, 1, is_vertical);
  }
}

void link_pixels(DepthWork& work, const Band& band) {
  const int width = work.plan.width;
  for (int y = band.begin; y < band.end; ++y) {
    const unsigned* colors = &work.guide[work.row_start(y)];
    const float* gaps = &work.gaps[work.row_start(y)];
    link_row(colors + 1, colors, gaps + 1, width - 1, work.plan, 0, work.link_row(0, 0, y) + 1,
             work.link_row(1, 0, y) + 1);
    if (y > 0)
      link_row(colors, colors - width, gaps, width, work.plan, 1, work.link_row(0, 1, y),
               work.link_row(1, 1, y));
  }
}

// Lets some of a neighbour's sums into a pixel's, and gives those.
HWY_INLINE hn::Vec<Channels> let_in(float* own, hn::Vec<Channels> neighbour, float link) {
  const Channels d;
  const auto share = hn::Set(d, link);
  const auto before = hn::Load(d, own);
  const auto after = hn::MulAdd(share, neighbour, hn::NegMulAdd(share, before, before));
  hn::Store(after, d, own);
  return after;
}

float* channels_of(DepthWork& work, int x, int y) {
  return reinterpret_cast<float*>(&work.sums[work.row_start(y) + x]);
}

void spread_across(DepthWork& work, const Band& band, int round) {
  const std::ptrdiff_t width = work.plan.width;
  for (int y = band.begin; y < band.end; ++y) {
    const float* links = work.link_row(round, 0, y);
    for (std::size_t channel = 0; channel < kSumChannels; channel += hn::Lanes(Channels())) {
      float* sums = channels_of(work, 0, y) + channel;
      auto carried = hn::Load(Channels(), sums);
      for (std::ptrdiff_t x = 1; x < width; ++x) carried = let_in(sums + x * kSumChannels, carried, links[x]);
      for (std::ptrdiff_t x = width - 2; x >= 0; --x)
        carried = let_in(sums + x * kSumChannels, carried, links[x + 1]);
    }
  }
}

void let_row_in(float* own, const float* neighbours, const float* links, int count) {
  for (int x = 0; x < count; ++x, own += kSumChannels, neighbours += kSumChannels) {
    for (std::size_t channel = 0; channel < kSumChannels; channel += hn::Lanes(Channels()))
      let_in(own + channel, hn::Load(Channels(), neighbours + channel), links[x]);
  }
}

void spread_down(DepthWork& work, const Band& band) {
  // Narrow enough to stay in cache for all four sweeps.
  constexpr int kStrip = 64;
  for (int left = band.begin; left < band.end; left += kStrip) {
    const int count = std::min(kStrip, band.end - left);
    for (int round = 0; round < kSpreadRounds; ++round) {
      for (int y = 1; y < work.plan.height; ++y)
        let_row_in(channels_of(work, left, y), channels_of(work, left, y - 1),
                   work.link_row(round, 1, y) + left, count);
      for (int y = work.plan.height - 1; y > 0; --y)
        let_row_in(channels_of(work, left, y - 1), channels_of(work, left, y),
                   work.link_row(round, 1, y) + left, count);
    }
  }
}

HWY_NOINLINE void resolve_row(const PlaneSums* sums, const float* anchors, const float* gaps, int y,
                              const DepthPlan plan, float* HWY_RESTRICT depth, float* HWY_RESTRICT doubt,
                              float* HWY_RESTRICT freedom, float* HWY_RESTRICT confidence) {
  for (int x = 0; x < plan.width; ++x) {
    const DepthEstimate estimate = estimate_depth(
        mixed_depth(&sums[x], static_cast<float>(x), static_cast<float>(y)), anchors[x], gaps[x], plan);
    depth[x] = estimate.depth;
    doubt[x] = estimate.doubt;
    freedom[x] = estimate.freedom;
    confidence[x] = estimate.confidence;
  }
}

void resolve(DepthWork& work, const Band& band) {
  for (int y = band.begin; y < band.end; ++y) {
    const std::ptrdiff_t at = work.row_start(y);
    resolve_row(&work.sums[at], &work.anchors[at], &work.gaps[at], y, work.plan, &work.depth[at],
                &work.doubt[at], &work.freedom[at], &work.confidence[at]);
  }
}

// Adds what each pixel of row y takes from one of its neighbours, where that is inside the picture.
void add_neighbour(const DepthWork& work, int y, int right, int down, float* HWY_RESTRICT depths,
                   float* HWY_RESTRICT weights) {
  if (y + down < 0 || y + down >= work.plan.height) return;
  const unsigned* own = work.guide.data() + work.row_start(y);
  const unsigned* color = work.guide.data() + work.row_start(y + down);
  const float* doubt = work.doubt.data() + work.row_start(y + down);
  const float* depth = work.depth.data() + work.row_start(y + down);
  for (int x = std::max(-right, 0), end = work.plan.width - std::max(right, 0); x < end; ++x) {
    const float weight = affinity(own[x], color[x + right], doubt[x + right]);
    depths[x] += weight * depth[x + right];
    weights[x] += weight;
  }
}

void propagate(DepthWork& work, const Band& band, int dilation) {
  const int width = work.plan.width;
  float* depths = band.row(0);
  float* weights = band.row(1);
  for (int y = band.begin; y < band.end; ++y) {
    std::fill_n(depths, width, 0.0F);
    std::fill_n(weights, width, 0.0F);
    for (int i = 0; i < 9; ++i) {
      if (i != 4) add_neighbour(work, y, (i % 3 - 1) * dilation, (i / 3 - 1) * dilation, depths, weights);
    }
    const float* depth = &work.depth[work.row_start(y)];
    const float* freedom = &work.freedom[work.row_start(y)];
    float* next = &work.next_depth[work.row_start(y)];
    for (int x = 0; x < width; ++x) next[x] = propagated(depth[x], freedom[x], depths[x], weights[x]);
  }
}

SpreadPasses passes() { return {link_pixels, spread_across, spread_down, resolve, propagate}; }

}  // namespace
}  // namespace phaselens::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phaselens {

SpreadPasses spread_passes() { return PHASELENS_SIMD_DISPATCH(passes)(); }

}  // namespace phaselens
#endif
