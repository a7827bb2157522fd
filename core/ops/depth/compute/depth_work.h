#pragma once

#include <algorithm>
#include <array>

#include "core/base/aligned_floats.h"
#include "core/base/frame.h"
#include "core/ops/depth/compute/depth_completer.h"
#include "core/ops/depth/compute/depth_plan.h"

// The memory that the CPU's passes work in.

namespace phaselens {

inline constexpr int kWidestVector = 16;
// Rows are swept side by side, so many at a time.
inline constexpr int kSweptRows = 4;
// Columns are swept in strips of so many, which stay in cache for all their sweeps.
inline constexpr int kStripColumns = 64;

// A band of rows works on so many levels of the pyramid by itself, while it is in the cache.
inline constexpr int kFineLevels = 3;

// The buffers that passes hand on.
struct DepthWork {
  DepthPlan plan{};
  const Frame* frame = nullptr;
  const float* sparse = nullptr;

  // Tightly packed. Until the guided method has resolved its sums, `depth` holds the anchors.
  ImageView<float> depth;
  ImageView<float> confidence;  // empty if nobody reads it

  // Pyramids, with a plane for each level. The fine levels keep their holes.
  std::vector<FillLevel> levels;
  std::vector<ImageView<float>> inverse;
  std::vector<ImageView<float>> gaps;

  // The planes from here on, and the pyramids' levels, are padded to whole vectors across and to whole sweeps
  // down, and have a spare row above and below. The first level of `inverse` is there only for the fast
  // method. That of `gaps`, which has no other fine level, is there only for the guided one, like all the
  // rest.
  ImageView<unsigned> guide;
  std::array<ImageView<float>, portable::kSumPlanes> sums;
  Image<int> sample_counts;

  // Once resolved, the sums make way for these.
  ImageView<float> estimate(int step) const { return sums[step % 2]; }
  ImageView<float> doubt() const { return sums[2]; }
  ImageView<float> freedom() const { return sums[3]; }

  int first_coarse_level() const { return std::min(kFineLevels, static_cast<int>(levels.size()) - 1); }
  int padded_width() const { return divide_up(plan.width, kWidestVector) * kWidestVector; }
  const float* sparse_row(int y) const { return sparse + std::ptrdiff_t{y} * plan.width; }

  // Everything is zero afterwards.
  void lay_out(Size size, const DepthJob& job);

 private:
  AlignedFloats memory_;
  std::size_t capacity_ = 0;
};

// The nearest sample of each cell that has one, for the rows of cells around the one being fitted.
struct NearbyCells {
  static constexpr int kRows = 2 * portable::kCellRadius + 1;

  // Row r is in part r % kRows of each.
  std::vector<portable::DepthSample> samples;
  std::vector<int> starts;  // of each cell in `samples`, and then the row's end
  std::array<int, kRows> held_rows{};
  // All cells of the row that is being made.
  std::vector<portable::DepthSample> picked;
};

// One thread's own memory.
class DepthScratch {
 public:
  static constexpr int kRows = 9 + 4 * (kFineLevels - 1);

  // It may be overstepped by a vector on both sides of the padded width.
  float* row(int index) { return &rows_[index * stride_ + kWidestVector]; }
  // Of a strip, row after row.
  float* strip_links(int round) {
    return &strip_links_[round * strip_links_.size() / portable::kSpreadRounds];
  }
  NearbyCells& cells() { return cells_; }

  void lay_out(Size size, DepthMethod method);

  int last_band_end = 0;

 private:
  std::vector<float> rows_;
  std::ptrdiff_t stride_ = 0;
  std::vector<float> strip_links_;
  NearbyCells cells_;
};

}  // namespace phaselens
