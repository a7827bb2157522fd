#include "core/ops/depth/compute/plain_loops.h"
// The rules must come after it.
#include <algorithm>
#include <array>
#include <utility>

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
    rows[i] = work.sparse_row(clamp_int(y + i - kGrowY, 0, work.plan.height - 1));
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

// The last `kCount` rows that a pass has made, in scratch from row `first` on. None is above row -kCount.
template <int kCount>
std::array<float*, kCount> rows_ending_at(const Band& band, int first, int y) {
  std::array<float*, kCount> rows{};
  for (int i = 0; i < kCount; ++i) rows[i] = band.row(first + (y + kCount + 1 + i) % kCount);
  return rows;
}

void close_gaps(DepthWork& work, const Band& band) {
  for (int y = band.begin + (band.is_continued ? kShrink : -kShrink); y < band.end + kShrink; ++y) {
    const auto recent = rows_ending_at<3>(band, 1, y);
    grow_samples(work, clamp_int(y, 0, work.plan.height - 1), band.row(0), recent.back());
    if (y - kShrink >= band.begin)
      shrink_samples(recent, work.plan.width, band.row(0), work.inverse[0].row(y - kShrink));
  }
}

const float* inverse_row(const DepthWork& work, int level, int y, float* HWY_RESTRICT room) {
  if (!work.inverse[level].empty()) return work.inverse[level].row(y);
  const float* sparse = work.sparse_row(y);
  for (int x = 0, width = work.plan.width; x < width; ++x) room[x] = invert_present(sparse[x]);
  return room;
}

void shrink(DepthWork& work, const Band& band, int level) {
  const FillLevel fine = work.levels[level];
  const int last = fine.width - 1;
  for (int y = band.begin; y < band.end; y += 2) {
    const float* upper = inverse_row(work, level, y, band.row(0));
    const float* lower = inverse_row(work, level, std::min(y + 1, fine.height - 1), band.row(1));
    float* out = work.inverse[level + 1].row(y / 2);
    for (std::ptrdiff_t x = 0; x < fine.width / 2; ++x)
      out[x] = mean_of_present(upper[2 * x], upper[2 * x + 1], lower[2 * x], lower[2 * x + 1]);
    if (last % 2 == 0) out[last / 2] = mean_of_present(upper[last], upper[last], lower[last], lower[last]);
  }
}

// A row of the level below, from its two parents. It may write one value past the row.
void enlarge_row(const float* first, const float* second, int coarse_width, float* HWY_RESTRICT parents,
                 float* HWY_RESTRICT out) {
  for (int x = 0; x < coarse_width; ++x) parents[x] = between_parents(first[x], second[x]);
  repeat_ends(parents, coarse_width, 1);
  for (std::ptrdiff_t x = 0; x < coarse_width; ++x) {
    out[2 * x] = between_parents(parents[x], parents[x - 1]);
    out[2 * x + 1] = between_parents(parents[x], parents[x + 1]);
  }
}

enum class Pyramid : std::uint8_t { inverse, gaps };

// A pyramid with its holes filled, read from the top row down. The rows of fine levels are made as they are
// needed, so that no thread writes where another reads. It uses scratch row 0, and those from kFirstHeldRow
// on.
class FilledRows {
 public:
  static constexpr int kFirstHeldRow = 9;
  static_assert(kFirstHeldRow + 4 * (kFineLevels - 1) <= DepthScratch::kRows);

  FilledRows(const DepthWork& work, const Band& band, Pyramid pyramid)
      : work_(work), band_(band), pyramid_(pyramid) {
    held_.fill(-1);
  }

  // The level's row, as the level above has it.
  void enlarge(int level, int y, float* out) {
    const FillLevel coarse = work_.levels[level + 1];
    const float* first = row(level + 1, y / 2);
    const float* second = row(level + 1, second_parent(y, coarse.height));
    enlarge_row(first, second, coarse.width, band_.row(0), out);
  }

  // The same, but only where `own` has holes.
  void fill(int level, int y, const float* own, float* HWY_RESTRICT out) {
    enlarge(level, y, out);
    const int width = work_.levels[level].width;
    if (pyramid_ == Pyramid::inverse) {
      for (int x = 0; x < width; ++x) {
        const float enlarged = out[x];
        out[x] = own[x] + (own[x] > 0 ? 0 : enlarged);
      }
      return;
    }
    const auto side = static_cast<float>(work_.levels[level].side);
    for (int x = 0; x < width; ++x) {
      const float enlarged = out[x];
      out[x] = own[x] > 0 ? side : enlarged;
    }
  }

 private:
  const float* row(int level, int y) {
    if (level >= work_.first_coarse_level())
      return (pyramid_ == Pyramid::inverse ? work_.inverse : work_.gaps)[level].row(y);
    // A row's two parents are neighbours, so one is even and one odd.
    const int place = 2 * (level - 1) + y % 2;
    float* filled = band_.row(kFirstHeldRow + 2 * place + static_cast<int>(pyramid_));
    if (std::exchange(held_[place], y) != y) fill(level, y, work_.inverse[level].row(y), filled);
    return filled;
  }

  const DepthWork& work_;
  Band band_;
  Pyramid pyramid_;
  std::array<int, std::size_t{2} * (kFineLevels - 1)> held_{};
};

void grow(DepthWork& work, const Band& band, int level) {
  FilledRows inverse(work, band, Pyramid::inverse);
  FilledRows gaps(work, band, Pyramid::gaps);
  for (int y = band.begin; y < band.end; ++y) {
    float* own = work.inverse[level].row(y);
    gaps.fill(level, y, own, work.gaps[level].row(y));
    inverse.fill(level, y, own, band.row(1));
    std::copy_n(band.row(1), work.levels[level].width, own);
  }
}

HWY_NOINLINE void write_fallback(const float* filled, int width, float* HWY_RESTRICT weight,
                                 float* HWY_RESTRICT slope_x, float* HWY_RESTRICT slope_y,
                                 float* HWY_RESTRICT at_origin, float* HWY_RESTRICT inverse,
                                 float* HWY_RESTRICT depth) {
  for (int x = 0; x < width; ++x) {
    const PlaneSums sums = fallback_sums(filled[x]);
    weight[x] = sums.weight;
    slope_x[x] = sums.slope_x;
    slope_y[x] = sums.slope_y;
    at_origin[x] = sums.at_origin;
    inverse[x] = sums.inverse;
    depth[x] = sums.depth;
  }
}

void start_sums(DepthWork& work, const Band& band) {
  const auto& sums = work.sums;
  FilledRows inverse(work, band, Pyramid::inverse);
  FilledRows gaps(work, band, Pyramid::gaps);
  for (int y = band.begin; y < band.end; ++y) {
    gaps.fill(0, y, work.sparse_row(y), work.gaps[0].row(y));
    float* filled = band.row(1);
    inverse.enlarge(0, y, filled);
    repeat_ends(filled, work.plan.width, kWidestVector);
    write_fallback(filled, work.padded_width(), sums[0].row(y), sums[1].row(y), sums[2].row(y),
                   sums[3].row(y), sums[4].row(y), sums[5].row(y));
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
  const FillLevel level = work.levels[0];
  FilledRows inverse(work, band, Pyramid::inverse);
  FilledRows gaps(work, band, Pyramid::gaps);
  float* filled = band.row(1);
  static_assert(2 + std::tuple_size_v<BlurRows> <= FilledRows::kFirstHeldRow);
  for (int y = band.begin + (band.is_continued ? kBlurY : -kBlurY); y < band.end + kBlurY; ++y) {
    const BlurRows recent = rows_ending_at<2 * kBlurY + 1>(band, 2, y);
    const int inside = clamp_int(y, 0, level.height - 1);
    inverse.fill(0, inside, work.inverse[0].row(inside), filled);
    blur_across(filled, level.width, recent.back());
    const int done = y - kBlurY;
    if (done < band.begin) continue;
    blur_down(recent, work.sparse_row(done), level.width, work.depth.row(done));
    if (work.confidence.empty()) continue;
    float* confidence = work.confidence.row(done);
    gaps.fill(0, done, work.inverse[0].row(done), filled);
    for (int x = 0; x < level.width; ++x) confidence[x] = nearness(filled[x], 0);
  }
}

FillPasses passes() { return {close_gaps, shrink, grow, blur, start_sums}; }

}  // namespace
}  // namespace phaselens::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phaselens {

FillPasses fill_passes() { return PHASELENS_SIMD_DISPATCH(passes)(); }

}  // namespace phaselens
#endif
