#include "core/ops/sparse/compute/block_rules.h"
#include "cuda/runtime/dialect.h"

// Words that thread blocks share within one launch are only ever touched through these.
#if defined(__CUDACC__)
#define WORD_ADD atomicAdd
#define WORD_OR atomicOr
#define WORD_EXCHANGE atomicExch
#define WORD_FENCE() __threadfence()
#else
#define WORD_ADD atomic_add
#define WORD_OR atomic_or
#define WORD_EXCHANGE atomic_xchg
#define WORD_FENCE() mem_fence(CLK_GLOBAL_MEM_FENCE)
#define __popc popcount
#endif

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

// Reduces the grids from `first_grid` on, one for each BLOCK_Y. A group of threads pools a few blocks and
// sets their bits in `marks`. The group that finishes last turns the bits into a count followed by the
// blocks' numbers, in order; nothing waits for anything. It moves the bits to `active`, and so leaves `marks`
// zero.
KERNEL(kBlockThreads)
reduce_mask(GLOBAL const ushort* RESTRICT mask, int width, int height, GLOBAL const GridWork* RESTRICT works,
            int first_grid, GLOBAL unsigned int* marks, GLOBAL unsigned int* RESTRICT active,
            GLOBAL int* RESTRICT lists) {
  SHARED unsigned int partial[kBlockThreads];
  SHARED int is_last;
  if (width == 0 || BLOCK_X >= works[first_grid + BLOCK_Y].groups) return;
  const GridWork work = works[first_grid + BLOCK_Y];
  const int blocks = work.grid.columns * work.grid.rows;
  const int word_count = (blocks + 31) / 32;
  GLOBAL unsigned int* words = marks + work.first_word;
  GLOBAL unsigned int* groups_done = words + word_count;

  const int block = (BLOCK_X * kBlockThreads + THREAD) / work.lanes;
  const int lane = THREAD % work.lanes;
  partial[THREAD] = block < blocks ? pool_column(mask, width, height, work.grid, block, lane) : 0;
  BARRIER();
  unsigned int pooled = 0;
  for (int i = 0; i < (lane == 0 ? work.grid.side : 0); ++i)
    pooled = pool(work.grid, pooled, partial[THREAD + i]);
  if (pooled > work.grid.threshold) WORD_OR(words + block / 32, 1u << block % 32);
  WORD_FENCE();
  BARRIER();
  if (THREAD == 0) is_last = (int)WORD_ADD(groups_done, 1u) == work.groups - 1;
  WORD_FENCE();
  BARRIER();

  const int share = is_last ? (word_count + kBlockThreads - 1) / kBlockThreads : 0;
  const int end = clamp_int((THREAD + 1) * share, 0, word_count);
  unsigned int found = 0;
  for (int word = THREAD * share; word < end; ++word) {
    const unsigned int bits = WORD_EXCHANGE(words + word, 0u);
    active[work.first_word + word] = bits;
    found += __popc(bits);
  }
  partial[THREAD] = found;
  BARRIER();
  GLOBAL int* list = lists + work.list_start;
  int count = 0;
  for (int i = 0; i < (is_last ? THREAD : 0); ++i) count += (int)partial[i];
  for (int word = THREAD * share; word < end; ++word) {
    for (unsigned int bits = active[work.first_word + word]; bits != 0; bits &= bits - 1)
      list[++count] = 32 * word + (int)__popc(~bits & (bits - 1));
  }
  if (is_last && THREAD == kBlockThreads - 1) {
    list[0] = count;
    WORD_EXCHANGE(groups_done, 0u);
  }
  BARRIER();
}
