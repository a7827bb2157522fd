#pragma once

#include "core/ops/filter/compute/picture_filter.h"

namespace phaselens {

// A rectangle of the result, for one thread to make.
struct BilateralTile {
  portable::BilateralPlan plan;
  const FilterInput& input;
  const RasterLayout& layout;
  void* out;
  int left;
  int top;
  int right;
  int bottom;

  // The columns that it reads.
  int span() const { return right - left + 2 * plan.radius; }
};

// One thread's rows of floats: a ring of the picture rows in reach, and the weights between two of them.
// Lanes outside a tile may read a radius beyond either end of a row, and what they compute is not used.
class BilateralRows {
 public:
  static constexpr int kAlignment = 16;  // floats

  // Each starts a radius left of the tile. Channels are a pitch apart.
  struct Row {
    float* guide;
    float* values;
    float* sums;
    float* total;
  };

  BilateralRows(const FilterInput& input, int radius, int tile_width)
      : radius_(radius),
        own_guide_channels_(input.values ? input.guide.layout.channels : 0),
        channels_(input.filtered().layout.channels),
        // An odd number of cache lines, so that rows spread over the cache's sets.
        pitch_((divide_up(tile_width + 2 * radius, kAlignment) | 1) * kAlignment) {}

  std::size_t floats() const { return (weight_rows() + (radius_ + 1) * planes() + 3) * pitch_ + kAlignment; }

  BilateralRows placed_at(float* memory) const {
    BilateralRows rows = *this;
    rows.start_ = memory + -(reinterpret_cast<std::uintptr_t>(memory) / sizeof(float)) % kAlignment;
    return rows;
  }

  std::ptrdiff_t pitch() const { return pitch_; }
  // These two are indexed from -radius to radius: by item, and by row.
  float* space_terms() const { return start_ + radius_; }
  float* weights() const { return start_ + (2 + radius_) * pitch_; }

  // From -radius on.
  Row row(int y) const {
    float* guide = start_ + (2 + weight_rows() + (y + radius_) % (radius_ + 1) * planes()) * pitch_;
    float* values = guide + own_guide_channels_ * pitch_;
    return {guide, values, values + channels_ * pitch_, values + 2 * channels_ * pitch_};
  }

 private:
  int weight_rows() const { return 2 * radius_ + 1; }
  int planes() const { return own_guide_channels_ + 2 * channels_ + 1; }

  int radius_;
  int own_guide_channels_;
  int channels_;
  std::ptrdiff_t pitch_;
  float* start_ = nullptr;
};

}  // namespace phaselens
