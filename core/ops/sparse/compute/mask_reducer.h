#pragma once

#include "core/base/thread_pool.h"
#include "core/ops/sparse/compute/block_grid.h"

namespace phaselens {

// Finds the active blocks of several grids over one mask, on the CPU.
class MaskReducer {
 public:
  MaskReducer(Size mask, std::vector<BlockGrid> grids, ThreadPool& pool);

  // Reduces `count` grids from `first` on, in one parallel loop.
  void reduce(MaskLevels mask, int first, int count);

  // In rising order.
  std::span<const int> active_blocks(int grid) const { return lists_[grid]; }
  // For each block of the grid, whether it is active.
  std::span<const std::uint8_t> flags(int grid) const { return flags_[grid]; }

 private:
  Size size_;
  std::vector<BlockGrid> grids_;
  ThreadPool& pool_;
  std::vector<int> first_rows_;  // of each grid and of the end, with all grids' rows of blocks in one run
  std::vector<std::vector<std::uint8_t>> flags_;
  std::vector<std::vector<int>> lists_;
};

}  // namespace phaselens
