#include "core/ops/depth/compute/plain_loops.h"
// The rules must come after it.
#include <algorithm>
#include <array>

#include "core/base/simd.h"
#include "core/ops/depth/compute/depth_passes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/depth/compute/refine_passes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace phaselens::HWY_NAMESPACE {
namespace {

using namespace portable;

// The first four rows of sums become the estimate, the confidence, the doubt and the freedom.
HWY_NOINLINE void resolve_row(float* HWY_RESTRICT weight, float* HWY_RESTRICT slope_x,
                              float* HWY_RESTRICT slope_y, float* HWY_RESTRICT at_origin,
                              const float* inverse, const float* depth, const float* anchors,
                              const float* gaps, int width, int y, const DepthPlan plan) {
  for (int x = 0; x < width; ++x) {
    const PlaneSums sums{weight[x], slope_x[x], slope_y[x], at_origin[x], inverse[x], depth[x]};
    const DepthEstimate estimate = estimate_depth(
        mixed_depth(&sums, static_cast<float>(x), static_cast<float>(y)), anchors[x], gaps[x], plan);
    weight[x] = estimate.depth;
    slope_x[x] = estimate.confidence;
    slope_y[x] = estimate.doubt;
    at_origin[x] = estimate.freedom;
  }
}

void resolve(DepthWork& work, const Band& band, bool is_last) {
  const auto& sums = work.sums;
  const int width = work.plan.width;
  for (int y = band.begin; y < band.end; ++y) {
    resolve_row(sums[0].row(y), sums[1].row(y), sums[2].row(y), sums[3].row(y), sums[4].row(y),
                sums[5].row(y), work.depth.row(y), work.gaps[0].row(y), width, y, work.plan);
    if (!work.confidence.empty()) std::copy_n(sums[1].row(y), width, work.confidence.row(y));
    if (is_last) std::copy_n(work.estimate(0).row(y), width, work.depth.row(y));
  }
}

// One row, with the rows `dilation` above and below it. Neighbours that are outside the picture are read from
// the padding or the row beside, and count for nothing.
struct Neighbourhood {
  const unsigned* colors;
  const float* doubt;
  const float* depth;
  std::array<std::ptrdiff_t, 3> row_offsets;
  std::array<float, 3> is_row_inside;
  int dilation;
  int width;
};

HWY_NOINLINE void propagate_row(const Neighbourhood around, const float* freedom, int count,
                                float* HWY_RESTRICT next) {
  for (int x = 0; x < count; ++x) {
    const std::array is_column_inside{x >= around.dilation ? 1.0F : 0.0F, 1.0F,
                                      x + around.dilation < around.width ? 1.0F : 0.0F};
    float depths = 0;
    float weights = 0;
#pragma GCC unroll 9
    for (int i = 0; i < 9; ++i) {
      if (i == 4) continue;
      const std::ptrdiff_t other =
          around.row_offsets[i / 3] + std::ptrdiff_t{i % 3 - 1} * around.dilation + x;
      const float weight = affinity(around.colors[x], around.colors[other], around.doubt[other]) *
                           (around.is_row_inside[i / 3] * is_column_inside[i % 3]);
      depths += weight * around.depth[other];
      weights += weight;
    }
    next[x] = propagated(around.depth[x], freedom[x], depths, weights);
  }
}

void propagate(DepthWork& work, const Band& band, int step, bool is_last) {
  const int width = work.plan.width;
  const int dilation = dilation_for(step, work.plan);
  const std::ptrdiff_t reach = (work.guide.row(1) - work.guide.row(0)) * dilation;
  for (int y = band.begin; y < band.end; ++y) {
    const bool has_above = y >= dilation;
    const bool has_below = y + dilation < work.plan.height;
    const Neighbourhood around{work.guide.row(y),
                               work.doubt().row(y),
                               work.estimate(step).row(y),
                               {has_above ? -reach : 0, 0, has_below ? reach : 0},
                               {has_above ? 1.0F : 0.0F, 1.0F, has_below ? 1.0F : 0.0F},
                               std::min(dilation, width),
                               width};
    float* next = is_last ? band.row(0) : work.estimate(step + 1).row(y);
    propagate_row(around, work.freedom().row(y), work.padded_width(), next);
    if (is_last) std::copy_n(next, width, work.depth.row(y));
  }
}

RefinePasses passes() { return {resolve, propagate}; }

}  // namespace
}  // namespace phaselens::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phaselens {

RefinePasses refine_passes() { return PHASELENS_SIMD_DISPATCH(passes)(); }

}  // namespace phaselens
#endif
