#include "core/ops/depth/compute/depth_plan.h"

#include <algorithm>
#include <numeric>

namespace phaselens {
namespace {

constexpr int kFirstBlockSide = 8;
// Blocks with fewer would be missed by chance too often to show which areas are covered.
constexpr double kSamplesPerBlock = 8;
constexpr float kDenseSpacing = 1.5F;
constexpr float kScannedSpacing = 10;
// In a large picture, a scan's spacing is greater in proportion.
constexpr float kScannedSamplesAcross = 100;
constexpr int kLargestCell = 128;

Image<int> count_in_blocks(ImageView<const float> sparse) {
  Image<int> blocks({divide_up(sparse.width, kFirstBlockSide), divide_up(sparse.height, kFirstBlockSide)});
  std::vector<int> columns(sparse.width);
  for (int top = 0; top < sparse.height; top += kFirstBlockSide) {
    std::ranges::fill(columns, 0);
    for (int y = top; y < std::min(top + kFirstBlockSide, sparse.height); ++y) {
      const float* row = sparse.row(y);
      for (std::size_t x = 0; x < columns.size(); ++x) columns[x] += row[x] > 0 ? 1 : 0;
    }
    int* counts = blocks.view().row(top / kFirstBlockSide);
    for (std::size_t x = 0; x < columns.size(); ++x) counts[x / kFirstBlockSide] += columns[x];
  }
  return blocks;
}

Image<int> merge_blocks(ImageView<const int> blocks) {
  Image<int> merged({divide_up(blocks.width, 2), divide_up(blocks.height, 2)});
  for (int y = 0; y < blocks.height; ++y) {
    for (int x = 0; x < blocks.width; ++x) merged.view().at(x / 2, y / 2) += blocks.at(x, y);
  }
  return merged;
}

}  // namespace

double measure_spacing(const Image<float>& sparse) {
  Image<int> blocks = count_in_blocks(sparse.view());
  const double samples = std::max(1, std::reduce(blocks.pixels().begin(), blocks.pixels().end()));
  for (int side = kFirstBlockSide; blocks.size().area() > 1; side *= 2) {
    const double covered = std::ranges::count_if(blocks.pixels(), [](int count) { return count > 0; });
    if (covered > 0 && samples >= kSamplesPerBlock * covered) return side * std::sqrt(covered / samples);
    blocks = merge_blocks(blocks.view());
  }
  return std::sqrt(static_cast<double>(sparse.size().area()) / samples);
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
