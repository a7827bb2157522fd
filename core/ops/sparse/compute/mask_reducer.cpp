#include "core/ops/sparse/compute/mask_reducer.h"

#include <algorithm>
#include <array>

#include "core/base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/sparse/compute/mask_reducer.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace phaselens::HWY_NAMESPACE {

// Plain loops, which the compiler vectorises for each target. Rows are pooled first, for a stretch of blocks.
template <class Pooled, class Pool>
HWY_INLINE void pool_block_row(const std::uint16_t* mask, Size size, const BlockGrid& grid, int row,
                               std::uint8_t* flags, const Pool& pool) {
  constexpr int kStretch = 2048;
  HWY_ALIGN std::array<Pooled, kStretch> columns;
  const int top = std::max(row * grid.stride - grid.margin, 0);
  const int bottom = std::min(row * grid.stride - grid.margin + grid.side, size.height);
  const int blocks_at_once = (kStretch - 2 * grid.margin) / grid.stride;
  const auto left_of = [&](int block) HWY_ATTR { return std::max(block * grid.stride - grid.margin, 0); };
  const auto right_of = [&](int block) HWY_ATTR {
    return std::min((block + 1) * grid.stride + grid.margin, size.width);
  };
  for (int first = 0; first < grid.columns; first += blocks_at_once) {
    const int end = std::min(first + blocks_at_once, grid.columns);
    const int left = left_of(first);
    const int width = right_of(end - 1) - left;
    const std::ptrdiff_t pitch = size.width;
    const std::uint16_t* HWY_RESTRICT levels = mask + top * pitch + left;
    std::fill_n(columns.begin(), width, 0);
    int y = top;
    for (; y + 4 <= bottom; y += 4, levels += 4 * pitch) {
      for (int x = 0; x < width; ++x) {
        columns[x] = pool(pool(pool(columns[x], levels[x]), pool(levels[x + pitch], levels[x + 2 * pitch])),
                          levels[x + 3 * pitch]);
      }
    }
    for (; y < bottom; ++y, levels += pitch) {
      for (int x = 0; x < width; ++x) columns[x] = pool(columns[x], levels[x]);
    }
    for (int block = first; block < end; ++block) {
      Pooled pooled = 0;
      for (int x = left_of(block) - left, right = right_of(block) - left; x < right; ++x)
        pooled = pool(pooled, columns[x]);
      flags[block] = pooled > grid.threshold;
    }
  }
}

void reduce_block_row(const std::uint16_t* mask, Size size, const BlockGrid& grid, int row,
                      std::uint8_t* flags) {
  if (grid.is_averaged) {
    pool_block_row<std::uint32_t>(mask, size, grid, row, flags,
                                  [](std::uint32_t a, std::uint32_t b) HWY_ATTR { return a + b; });
  } else {
    pool_block_row<std::uint16_t>(mask, size, grid, row, flags,
                                  [](std::uint16_t a, std::uint16_t b) HWY_ATTR { return a > b ? a : b; });
  }
}

}  // namespace phaselens::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phaselens {

MaskReducer::MaskReducer(Size mask, std::vector<BlockGrid> grids, ThreadPool& pool)
    : size_(mask), grids_(std::move(grids)), pool_(pool), first_rows_{0} {
  for (const BlockGrid& grid : grids_) {
    first_rows_.push_back(first_rows_.back() + grid.rows);
    flags_.emplace_back(block_count(grid));
    lists_.emplace_back().reserve(block_count(grid));
  }
}

void MaskReducer::reduce(MaskLevels mask, int first, int count) {
  // Less than this is done sooner than another thread wakes.
  constexpr int kFewestPixels = 1 << 19;
  const int rows = first_rows_[first + count] - first_rows_[first];
  const int grain = size_.area() * count < kFewestPixels ? rows : divide_up(rows, 8 * pool_.threads());
  const auto reduce_row = PHASELENS_SIMD_DISPATCH(reduce_block_row);
  pool_.for_ranges(rows, grain, [&](int begin, int end) {
    for (int i = first_rows_[first] + begin; i < first_rows_[first] + end; ++i) {
      const auto grid = std::ranges::upper_bound(first_rows_, i) - first_rows_.begin() - 1;
      const int row = i - first_rows_[grid];
      reduce_row(mask.data(), size_, grids_[grid], row, &flags_[grid][row * grids_[grid].columns]);
    }
  });
  for (int grid = first; grid < first + count; ++grid) {
    lists_[grid].clear();
    for (int block = 0; block < block_count(grids_[grid]); ++block) {
      if (flags_[grid][block] != 0) lists_[grid].push_back(block);
    }
  }
}

}  // namespace phaselens
#endif
