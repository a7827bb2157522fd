#include "core/ops/depth/compute/depth_plan.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace phaselens {
namespace {

// Blocks with fewer would be missed by chance too often to show which areas are covered.
constexpr double kSamplesPerBlock = 8;
constexpr float kDenseSpacing = 1.5F;
constexpr float kScannedSpacing = 10;
// In a large picture, a scan's spacing is greater in proportion.
constexpr float kScannedSamplesAcross = 100;
constexpr int kLargestCell = 128;

Image<int> merge_blocks(ImageView<const int> blocks) {
  Image<int> merged({divide_up(blocks.width, 2), divide_up(blocks.height, 2)});
  for (int y = 0; y < blocks.height; ++y) {
    for (int x = 0; x < blocks.width; ++x) merged.view().at(x / 2, y / 2) += blocks.at(x, y);
  }
  return merged;
}

}  // namespace

Image<int> make_sample_counts(Size picture) {
  return Image<int>({divide_up(picture.width, kCountedSide), divide_up(picture.height, kCountedSide)});
}

void count_samples(ImageView<const float> sparse, int begin, int end, ImageView<int> counts) {
  constexpr int kStretch = 32 * kCountedSide;
  for (int top = begin; top < end; top += kCountedSide) {
    for (int left = 0; left < sparse.width; left += kStretch) {
      const int width = std::min(kStretch, sparse.width - left);
      std::array<int, kStretch> columns{};
      for (int y = top; y < std::min(top + kCountedSide, end); ++y) {
        const float* row = sparse.row(y) + left;
        for (int x = 0; x < width; ++x) columns[x] += row[x] > 0 ? 1 : 0;
      }
      int* count = &counts.at(left / kCountedSide, top / kCountedSide);
      for (int x = 0; x < width; x += kCountedSide)
        *count++ = std::reduce(columns.data() + x, columns.data() + x + kCountedSide);
    }
  }
}

double measure_spacing(const Image<int>& counts, Size picture) {
  const double samples = std::max(1, std::reduce(counts.pixels().begin(), counts.pixels().end()));
  Image<int> merged;
  const Image<int>* blocks = &counts;
  for (int side = kCountedSide; blocks->size().area() > 1; side *= 2) {
    const double covered = std::ranges::count_if(blocks->pixels(), [](int count) { return count > 0; });
    if (covered > 0 && samples >= kSamplesPerBlock * covered) return side * std::sqrt(covered / samples);
    merged = merge_blocks(blocks->view());
    blocks = &merged;
  }
  return std::sqrt(static_cast<double>(picture.area()) / samples);
}

double measure_spacing(const Image<float>& sparse) {
  Image<int> counts = make_sample_counts(sparse.size());
  count_samples(sparse.view(), 0, sparse.size().height, counts.view());
  return measure_spacing(counts, sparse.size());
}

DepthPlan plan_completion(Size picture, float spacing, float edge_weight) {
  const auto [width, height] = picture;
  const int cell_side = std::clamp(static_cast<int>(std::lround(spacing / 2)), 1, kLargestCell);
  const float widest_scan =
      std::max(kScannedSpacing, std::sqrt(static_cast<float>(picture.area())) / kScannedSamplesAcross);
  return {.width = width,
          .height = height,
          .spacing = spacing,
          .cell_side = cell_side,
          .cells_across = divide_up(width, cell_side),
          .cells_down = divide_up(height, cell_side),
          .is_dense = spacing < kDenseSpacing,
          .is_scanned = spacing >= kDenseSpacing && spacing < widest_scan,
          .edge_weight = edge_weight};
}

DepthPlan plan_completion(const Image<float>& sparse, float edge_weight) {
  return plan_completion(sparse.size(), static_cast<float>(measure_spacing(sparse)), edge_weight);
}

std::vector<FillLevel> fill_levels(Size picture) {
  std::vector levels{portable::picture_level(picture.width, picture.height)};
  do levels.push_back(portable::coarser_level(levels.back()));
  while (portable::level_area(levels.back()) > 1);
  return levels;
}

std::size_t pyramid_size(Size picture) { return fill_levels(picture).back().offset + std::size_t{1}; }

int dilation_for(int step, const DepthPlan& plan) {
  // In a scan, the first step reaches past the next line.
  const float reach = plan.is_scanned != 0 ? 1.25F : 0.4F;
  return std::max(1, static_cast<int>(std::lround(reach * plan.spacing / (1 << step % 3))));
}

}  // namespace phaselens
