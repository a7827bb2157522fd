#include "core/ops/sparse/compute/motion_finder.h"

#include <algorithm>
#include <array>

#include "core/base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/sparse/compute/motion_finder.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Plain loops, which the compiler vectorises for each target.

HWY_BEFORE_NAMESPACE();
namespace phaselens::HWY_NAMESPACE {

using Cell = std::int16_t;

// One row of cells of one plane, as their means less `zero`. Cells at the edge repeat its last pixels.
void average_cells(const Plane& plane, int shift_x, int shift_y, int row, int columns, int zero, int least,
                   Cell* HWY_RESTRICT out) {
  constexpr int kStretch = 2048;
  HWY_ALIGN std::array<std::array<std::uint16_t, kStretch>, 2> sums;
  for (int first = 0; first < columns; first += kStretch >> shift_x) {
    const int count = std::min(kStretch >> shift_x, columns - first);
    const int left = first << shift_x;
    const int width = std::min(count << shift_x, plane.width - left);
    std::fill_n(sums[0].begin(), width, 0);
    for (int y = row << shift_y; y < (row + 1) << shift_y; ++y) {
      const std::uint8_t* HWY_RESTRICT pixels = plane.row(std::min(y, plane.height - 1)) + left;
      for (int x = 0; x < width; ++x) sums[0][x] += pixels[x];
    }
    std::fill(sums[0].begin() + width, sums[0].begin() + (count << shift_x), sums[0][width - 1]);
    for (int halved = 0; halved < shift_x; ++halved) {
      const std::uint16_t* HWY_RESTRICT wide = sums[halved % 2].data();
      std::uint16_t* HWY_RESTRICT narrow = sums[1 - halved % 2].data();
      for (std::ptrdiff_t x = 0; x < count << (shift_x - 1 - halved); ++x)
        narrow[x] = wide[2 * x] + wide[2 * x + 1];
    }
    const std::uint16_t* total = sums[shift_x % 2].data();
    for (int x = 0; x < count; ++x)
      out[first + x] = std::max((total[x] * portable::kCellLevel >> (shift_x + shift_y)) - zero, least);
  }
}

// Over the nine cells around each one, with the edge repeated. `row` has room for one row and two cells.
template <class Pool>
HWY_INLINE void pool_around(const Cell* in, const MotionPlan& plan, Cell* HWY_RESTRICT row,
                            Cell* HWY_RESTRICT out, const Pool& pool) {
  const int columns = plan.columns;
  for (int y = 0; y < plan.rows; ++y, out += columns) {
    const Cell* above = in + std::max(y - 1, 0) * columns;
    const Cell* middle = in + y * columns;
    const Cell* below = in + std::min(y + 1, plan.rows - 1) * columns;
    for (int x = 0; x < columns; ++x) row[x + 1] = pool(pool(above[x], middle[x]), below[x]);
    row[0] = row[1];
    row[columns + 1] = row[columns];
    for (int x = 0; x < columns; ++x) out[x] = pool(pool(row[x], row[x + 1]), row[x + 2]);
  }
}

// For each cell, the distances to the nearest moved one at or before it, and at or after it, along lines of
// `length` cells that are `step` apart. All `lines` advance together, `line_step` apart.
HWY_INLINE void measure_gaps(const Cell* HWY_RESTRICT moved, int length, int step, int lines, int line_step,
                             Cell none, Cell* HWY_RESTRICT behind, Cell* HWY_RESTRICT ahead) {
  const auto advance = [&](Cell* distances, int place, int from, bool is_first) HWY_ATTR {
    for (int line = 0; line < lines; ++line) {
      const int i = place * step + line * line_step;
      const Cell further = is_first ? none : static_cast<Cell>(distances[i + from * step] + 1);
      distances[i] = moved[i] != 0 ? Cell{0} : further;
    }
  };
  advance(behind, 0, 0, true);
  advance(ahead, length - 1, 0, true);
  for (int place = 1; place < length; ++place) {
    advance(behind, place, -1, false);
    advance(ahead, length - 1 - place, 1, false);
  }
}

void grade_cells(const Cell* HWY_RESTRICT before, const Cell* HWY_RESTRICT now, const Cell* HWY_RESTRICT low,
                 const Cell* HWY_RESTRICT high, int cells, portable::ExposureChange exposure, int threshold,
                 Cell* HWY_RESTRICT grades) {
  for (int i = 0; i < cells; ++i) {
    grades[i] = portable::change_grade({before[i], before[i + cells], before[i + 2 * cells]},
                                       {now[i], now[i + cells], now[i + 2 * cells]}, high[i] - low[i],
                                       exposure, threshold);
  }
}

void mark_cells(const MotionPlan& plan, portable::ExposureChange exposure, MotionFinder::Planes& planes,
                Cell* marked) {
  const int cells = plan.columns * plan.rows;
  const auto scratch = [&](int plane) HWY_ATTR { return planes.scratch.data() + plane * cells; };
  const auto most = [](Cell a, Cell b) HWY_ATTR { return a > b ? a : b; };
  Cell* moved = scratch(4);
  Cell* row = scratch(5);
  pool_around(planes.before.data(), plan, row, scratch(0),
              [](Cell a, Cell b) HWY_ATTR { return a < b ? a : b; });
  pool_around(planes.before.data(), plan, row, scratch(1), most);
  grade_cells(planes.before.data(), planes.now.data(), scratch(0), scratch(1), cells, exposure,
              plan.threshold, moved);
  pool_around(moved, plan, row, scratch(0), [](Cell a, Cell b) HWY_ATTR -> Cell { return a + b; });
  const Cell* around = scratch(0);
  for (int i = 0; i < cells; ++i) moved[i] = around[i] >= portable::kSureGrade ? moved[i] : Cell{0};

  const std::array gaps{scratch(0), scratch(1), scratch(2), scratch(3)};
  const int reach = plan.reach;
  measure_gaps(moved, plan.columns, 1, plan.rows, plan.columns, reach + 1, gaps[0], gaps[1]);
  measure_gaps(moved, plan.rows, plan.columns, plan.columns, 1, reach + 1, gaps[2], gaps[3]);
  for (int i = 0; i < cells; ++i)
    moved[i] = portable::is_enclosed(gaps[0][i], gaps[1][i], gaps[2][i], gaps[3][i], reach);
  pool_around(moved, plan, row, marked, most);
}

}  // namespace phaselens::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phaselens {
namespace {

// Rows of cells for a thread at a time.
int grain_for(const MotionPlan& plan) { return divide_up(1 << 18, plan.width << plan.cell_shift); }

}  // namespace

MotionPlan plan_motion(Size picture, int threshold) {
  const int short_side = std::min(picture.width, picture.height);
  const int shift = 2 + (short_side > 600) + (short_side > 1200);
  const int columns = divide_up(picture.width, 1 << shift);
  const int rows = divide_up(picture.height, 1 << shift);
  return {picture.width,
          picture.height,
          shift,
          columns,
          rows,
          threshold * portable::kCellLevel,
          std::max(std::min(columns, rows) / 4, 2)};
}

void measure_cells(const Frame& frame, const MotionPlan& plan, ThreadPool& pool, std::int16_t* cells) {
  using portable::kCellNeutral;
  const auto average = PHASELENS_SIMD_DISPATCH(average_cells);
  const int shift = plan.cell_shift;
  pool.for_ranges(plan.rows, grain_for(plan), [&](int begin, int end) {
    for (int row = begin; row < end; ++row) {
      std::int16_t* out = cells + row * plan.columns;
      average(frame.y, shift, shift, row, plan.columns, cell_black(frame), 0, out);
      for (const Plane& chroma : {frame.u, frame.v}) {
        average(chroma, shift - frame.chroma_shift_x, shift - frame.chroma_shift_y, row, plan.columns,
                kCellNeutral, -kCellNeutral, out += plan.rows * plan.columns);
      }
    }
  });
}

MotionFinder::MotionFinder(const MotionPlan& plan, ThreadPool& pool)
    : plan_(plan),
      pool_(pool),
      marked_(Size{plan.columns, plan.rows}.area()),
      mask_(Size{plan.width, plan.height}.area()) {
  planes_.before.resize(3 * marked_.size());
  planes_.now.resize(3 * marked_.size());
  planes_.scratch.resize(5 * marked_.size() + plan.columns + 2);
}

void MotionFinder::follow(const Frame& before) {
  measure_cells(before, plan_, pool_, planes_.now.data());
  has_before_ = true;
}

portable::ExposureChange MotionFinder::exposure_change() const {
  std::array<int, portable::kExposureSamples> gains{};
  std::array<int, portable::kExposureSamples> offsets{};
  const int samples = portable::exposure_samples(plan_);
  for (int sample = 0; sample < samples; ++sample) {
    const int cell = portable::sampled_cell(plan_, sample);
    gains[sample] = portable::cell_gain(planes_.before[cell], planes_.now[cell]);
    offsets[sample] = planes_.now[cell] - planes_.before[cell];
  }
  const auto median = [&](auto& values) {
    const auto middle = values.begin() + (samples - 1) / 2;
    std::nth_element(values.begin(), middle, values.begin() + samples);
    return *middle;
  };
  return {median(gains), median(offsets)};
}

MaskLevels MotionFinder::find(const Frame& frame) {
  const bool is_first = !has_before_;
  planes_.before.swap(planes_.now);
  follow(frame);
  if (is_first) return mask_;
  PHASELENS_SIMD_DISPATCH(mark_cells)(plan_, exposure_change(), planes_, marked_.data());
  const int side = 1 << plan_.cell_shift;
  const ImageView<std::uint16_t> mask{mask_.data(), plan_.width, plan_.height, 2L * plan_.width};
  pool_.for_ranges(plan_.rows, grain_for(plan_), [&](int begin, int end) {
    for (int row = begin; row < end; ++row) {
      // Only cells that differ from the last mask are painted.
      for (int column = 0; column < plan_.columns; ++column) {
        const std::uint16_t level = marked_[row * plan_.columns + column] * portable::kMaskOne;
        if (mask.at(column * side, row * side) == level) continue;
        for (int y = row * side; y < std::min((row + 1) * side, mask.height); ++y)
          std::fill_n(&mask.at(column * side, y), std::min(side, mask.width - column * side), level);
      }
    }
  });
  return mask_;
}

}  // namespace phaselens
#endif
