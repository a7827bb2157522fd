#include "core/ops/sparse/compute/block_rules.h"
#include "cuda/runtime/atomics.h"

DEVICE_FN unsigned int pool(BlockGrid grid, unsigned int a, unsigned int b) {
  return grid.is_averaged ? a + b : (a > b ? a : b);
}

// One column of one block. Neighbouring threads read neighbouring pixels.
DEVICE_FN unsigned int pool_column(GLOBAL const ushort* mask, int width, int height, BlockGrid grid,
                                   int block, int lane) {
  const int x = block % grid.columns * grid.stride - grid.margin + lane;
  const int top = block / grid.columns * grid.stride - grid.margin;
  const int bottom = lane < grid.side && x >= 0 && x < width ? clamp_int(top + grid.side, 0, height) : 0;
  unsigned int pooled = 0;
  for (int y = clamp_int(top, 0, height); y < bottom; ++y) pooled = pool(grid, pooled, mask[y * width + x]);
  return pooled;
}

// Stores up to 32 flags as the bits from `first` on. The word's other bits belong to other groups.
DEVICE_FN void store_bits(GLOBAL unsigned int* words, int first, SHARED_PTR const int* flags, int count) {
  unsigned int set = 0;
  unsigned int cleared = 0;
  for (int i = 0; i < count; ++i) {
    const unsigned int bit = 1u << (first + i) % 32;
    set |= flags[i] ? bit : 0u;
    cleared |= flags[i] ? 0u : bit;
  }
  if (set != 0) fetch_or_bits(words + first / 32, set);
  if (cleared != 0) fetch_and_bits(words + first / 32, ~cleared);
}

// Reduces the grids from `first_grid` on, one for each BLOCK_Y. A group of threads pools a few blocks, stores
// their bits in `active`, and takes places in the list for the active ones by adding to its count. No group
// reads what another wrote, so the groups' runs lie in the order in which they came. The counts in `lists`
// must be zero, and those in `next_lists` are made so.
KERNEL(kBlockThreads)
reduce_mask(GLOBAL const ushort* RESTRICT mask, int width, int height, GLOBAL const GridWork* RESTRICT works,
            int first_grid, GLOBAL unsigned int* active, GLOBAL int* lists, GLOBAL int* RESTRICT next_lists) {
  SHARED unsigned int partial[kBlockThreads];
  SHARED int is_active[kBlockThreads];
  SHARED int listed_before;
  if (width == 0 || BLOCK_X >= works[first_grid + BLOCK_Y].groups) return;
  const GridWork work = works[first_grid + BLOCK_Y];
  const int first_block = BLOCK_X * (kBlockThreads / work.lanes);
  const int blocks = min(kBlockThreads / work.lanes, work.grid.columns * work.grid.rows - first_block);
  GLOBAL int* list = lists + work.list_start;
  if (BLOCK_X == 0 && THREAD == 0) next_lists[work.list_start] = 0;

  const int own = THREAD / work.lanes;
  const int lane = THREAD % work.lanes;
  partial[THREAD] = own < blocks ? pool_column(mask, width, height, work.grid, first_block + own, lane) : 0;
  BARRIER();
  unsigned int pooled = 0;
  for (int i = 0; i < (lane == 0 ? work.grid.side : 0); ++i)
    pooled = pool(work.grid, pooled, partial[THREAD + i]);
  if (lane == 0) is_active[own] = pooled > work.grid.threshold;
  BARRIER();

  // From here on a thread stands for a block.
  int place = 0;
  for (int i = 0; i < (THREAD < blocks ? THREAD + 1 : 0); ++i) place += is_active[i];
  if (THREAD == blocks - 1 && place > 0) listed_before = fetch_add_int(list, place);
  store_bits(active + work.first_word, first_block + THREAD, is_active + THREAD,
             THREAD % 32 == 0 ? min(32, blocks - THREAD) : 0);
  BARRIER();
  if (THREAD < blocks && is_active[THREAD]) list[listed_before + place] = first_block + THREAD;
  BARRIER();
}
