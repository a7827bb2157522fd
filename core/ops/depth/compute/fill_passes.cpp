#include "core/ops/depth/compute/plain_loops.h"
// The rules must come after it.
#include <algorithm>
#include <array>

#include "core/base/simd.h"
#include "core/ops/depth/compute/depth_passes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/depth/compute/fill_passes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace phaselens::HWY_NAMESPACE {
namespace {

using namespace portable;

void repeat_ends(float* row, int width, int margin) {
  std::fill_n(row - margin, margin, row[0]);
  std::fill_n(row + width, margin, row[width - 1]);
}

// The nearest sample around each pixel of a row.
void grow_samples(const DepthWork& work, int y, float* HWY_RESTRICT columns, float* HWY_RESTRICT out) {
  const int width = work.plan.width;
  std::array<const float*, 2 * kGrowY + 1> rows{};
  for (int i = 0; i <= 2 * kGrowY; ++i)
    rows[i] = work.sparse + work.row_start(clamp_int(y + i - kGrowY, 0, work.plan.height - 1));
  for (int x = 0; x < width; ++x) {
    float nearest = missing_as_far(rows[0][x]);
    for (int i = 1; i <= 2 * kGrowY; ++i) nearest = lesser(nearest, missing_as_far(rows[i][x]));
    columns[x] = nearest;
  }
  repeat_ends(columns, width, kGrowX);
  for (int x = 0; x < width; ++x) {
    float nearest = columns[x - kGrowX];
    for (int i = 1 - kGrowX; i <= kGrowX; ++i) nearest = lesser(nearest, columns[x + i]);
    out[x] = far_as_missing(nearest);
  }
}

void shrink_samples(const std::array<float*, 3>& rows, int width, float* HWY_RESTRICT columns,
                    float* HWY_RESTRICT out) {
  static_assert(kShrink == 1);
  const auto [above, middle, below] = rows;
  for (int x = 0; x < width; ++x) columns[x] = greater(greater(above[x], middle[x]), below[x]);
  repeat_ends(columns, width, kShrink);
  for (int x = 0; x < width; ++x) {
    const float inverse = 1 / greater(greater(columns[x - 1], columns[x]), columns[x + 1]);
    out[x] = middle[x] > 0 ? inverse : 0;
  }
}

void close_gaps(DepthWork& work, const Band& band) {
  std::array recent{band.row(0), band.row(1), band.row(2)};
  for (int y = band.begin - kShrink; y < band.end + kShrink; ++y) {
    std::ranges::rotate(recent, recent.begin() + 1);
    grow_samples(work, clamp_int(y, 0, work.plan.height - 1), band.row(3), recent.back());
    if (y - kShrink >= band.begin)
      shrink_samples(recent, work.plan.width, band.row(3), &work.inverse[work.row_start(y - kShrink)]);
  }
}

float* level_row(std::vector<float>& pyramid, FillLevel level, int y) {
  return pyramid.data() + level.offset + std::ptrdiff_t{y} * level.width;
}

void shrink(DepthWork& work, const Band& band, FillLevel fine) {
  const FillLevel coarse = coarser_level(fine);
  const int last = fine.width - 1;
  for (int y = band.begin; y < band.end; ++y) {
    const float* upper = level_row(work.inverse, fine, 2 * y);
    const float* lower = level_row(work.inverse, fine, std::min(2 * y + 1, fine.height - 1));
    float* out = level_row(work.inverse, coarse, y);
    for (std::ptrdiff_t x = 0; x < fine.width / 2; ++x)
      out[x] = mean_of_present(upper[2 * x], upper[2 * x + 1], lower[2 * x], lower[2 * x + 1]);
    if (last % 2 == 0) out[last / 2] = mean_of_present(upper[last], upper[last], lower[last], lower[last]);
    if (level_area(coarse) == 1) work.gaps[coarse.offset] = static_cast<float>(coarse.side);
  }
}

// Row y of `fine`, as the level above has it. It may write one value past the row.
void enlarge_row(std::vector<float>& pyramid, FillLevel fine, int y, float* HWY_RESTRICT parents,
                 float* HWY_RESTRICT out) {
  const FillLevel coarse = coarser_level(fine);
  const float* first = level_row(pyramid, coarse, y / 2);
  const float* second = level_row(pyramid, coarse, second_parent(y, coarse.height));
  for (int x = 0; x < coarse.width; ++x) parents[x] = between_parents(first[x], second[x]);
  repeat_ends(parents, coarse.width, 1);
  for (std::ptrdiff_t x = 0; x < coarse.width; ++x) {
    out[2 * x] = between_parents(parents[x], parents[x - 1]);
    out[2 * x + 1] = between_parents(parents[x], parents[x + 1]);
  }
}

void measure_gaps(DepthWork& work, const Band& band, FillLevel fine, int y, float* out) {
  const float* own = level_row(work.inverse, fine, y);
  float* enlarged = band.row(1);
  enlarge_row(work.gaps, fine, y, band.row(0), enlarged);
  for (int x = 0; x < fine.width; ++x) {
    const float gap = enlarged[x];
    out[x] = own[x] > 0 ? static_cast<float>(fine.side) : gap;
  }
}

// Leaves the row in scratch row 1.
float* fill_row(DepthWork& work, const Band& band, FillLevel fine, int y) {
  const float* own = level_row(work.inverse, fine, y);
  float* filled = band.row(1);
  enlarge_row(work.inverse, fine, y, band.row(0), filled);
  for (int x = 0; x < fine.width; ++x) {
    const float enlarged = filled[x];
    filled[x] = own[x] + (own[x] > 0 ? 0 : enlarged);
  }
  return filled;
}

void grow(DepthWork& work, const Band& band, FillLevel fine) {
  for (int y = band.begin; y < band.end; ++y) {
    measure_gaps(work, band, fine, y, level_row(work.gaps, fine, y));
    std::copy_n(fill_row(work, band, fine, y), fine.width, level_row(work.inverse, fine, y));
  }
}

using BlurRows = std::array<float*, 2 * kBlurY + 1>;

void blur_across(float* HWY_RESTRICT row, int width, float* HWY_RESTRICT out) {
  repeat_ends(row, width, kBlurX);
  for (int x = 0; x < width; ++x) {
    float sum = 0;
    for (int i = -kBlurX; i <= kBlurX; ++i) sum += blur_weight(i, kBlurX) * row[x + i];
    out[x] = sum;
  }
}

void blur_down(const BlurRows rows, const float* samples, int width, float* HWY_RESTRICT depth) {
  for (int x = 0; x < width; ++x) {
    float sum = 0;
    for (int i = -kBlurY; i <= kBlurY; ++i) sum += blur_weight(i, kBlurY) * rows[i + kBlurY][x];
    depth[x] = prefer_sample(1 / sum, samples[x]);
  }
}

void blur(DepthWork& work, const Band& band) {
  const FillLevel level = picture_level(work.plan.width, work.plan.height);
  BlurRows recent{};
  for (int i = 0; i <= 2 * kBlurY; ++i) recent[i] = band.row(2 + i);
  for (int y = band.begin - kBlurY; y < band.end + kBlurY; ++y) {
    std::ranges::rotate(recent, recent.begin() + 1);
    blur_across(fill_row(work, band, level, clamp_int(y, 0, level.height - 1)), level.width, recent.back());
    if (y - kBlurY < band.begin) continue;
    const std::ptrdiff_t start = work.row_start(y - kBlurY);
    blur_down(recent, work.sparse + start, level.width, &work.depth[start]);
    if (work.confidence.empty()) continue;
    float* confidence = &work.confidence[start];
    measure_gaps(work, band, level, y - kBlurY, confidence);
    for (int x = 0; x < level.width; ++x) confidence[x] = nearness(confidence[x], 0);
  }
}

FillPasses passes() { return {close_gaps, shrink, grow, blur}; }

}  // namespace
}  // namespace phaselens::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phaselens {

FillPasses fill_passes() { return PHASELENS_SIMD_DISPATCH(passes)(); }

}  // namespace phaselens
#endif
