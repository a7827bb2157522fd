#pragma once

// The names that let one kernel text build as CUDA and as OpenCL C. Blocks are one-dimensional; grids have
// two dimensions. Every kernel does nothing when all its arguments are zero, which is how it is warmed up.
//
// A kernel that has barriers and can return early must end on BARRIER(). Otherwise PoCL 3.1 lets the first
// thread decide the last `if` for the whole block.

#include "core/base/portable.h"

#if defined(__CUDACC__)

typedef unsigned char uchar;
typedef unsigned short ushort;

// Without the 1, ptxas spills a few registers to fit one more block on a multiprocessor.
#define KERNEL(threads) extern "C" __global__ __launch_bounds__(threads, 1) void
#define DEVICE_FN static __device__ __forceinline__
#define GLOBAL
#define SHARED __shared__
#define SHARED_PTR
#define RESTRICT __restrict__
#define UNROLL _Pragma("unroll")
#define THREAD ((int)threadIdx.x)
#define BLOCK_X ((int)blockIdx.x)
#define BLOCK_Y ((int)blockIdx.y)
#define BARRIER() __syncthreads()

#define BLOCK_SUM_FLOATS(threads) ((threads) / 8)

DEVICE_FN float warp_sum(float value) {
  UNROLL for (int distance = 16; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(0xFFFFFFFFu, value, distance);
  }
  return value;
}

DEVICE_FN Sum4 block_sum(Sum4 mine, float* scratch, int threads) {
  const Sum4 warp = {warp_sum(mine.a), warp_sum(mine.b), warp_sum(mine.c), warp_sum(mine.d)};
  Sum4* warps = reinterpret_cast<Sum4*>(scratch);
  if (THREAD % 32 == 0) warps[THREAD / 32] = warp;
  BARRIER();
  Sum4 sum = warps[0];
  UNROLL for (int i = 1; i < threads / 32; ++i) {
    sum = {sum.a + warps[i].a, sum.b + warps[i].b, sum.c + warps[i].c, sum.d + warps[i].d};
  }
  BARRIER();
  return sum;
}

#else

#define KERNEL(threads) __kernel __attribute__((reqd_work_group_size(threads, 1, 1))) void
// PoCL 3.1 crashes on a function with a barrier that is left for it to inline.
#define DEVICE_FN static inline __attribute__((always_inline))
#define GLOBAL __global
#define SHARED __local
#define SHARED_PTR __local
#define RESTRICT restrict
#define UNROLL _Pragma("unroll")
#define THREAD ((int)get_local_id(0))
#define BLOCK_X ((int)get_group_id(0))
#define BLOCK_Y ((int)get_group_id(1))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

// The size of the shared scratch that block_sum needs.
#define BLOCK_SUM_FLOATS(threads) (4 * (threads) + 32)

// Gives every thread the same sums over the block, added in a fixed order. It acts as a barrier, and the
// scratch can go straight into the next call. `threads` is a constant multiple of 32.
DEVICE_FN Sum4 block_sum(Sum4 mine, SHARED_PTR float* scratch, int threads) {
  SHARED_PTR float* partial = scratch + 4 * threads;
  vstore4((float4)(mine.a, mine.b, mine.c, mine.d), THREAD, scratch);
  BARRIER();
  if (THREAD < 32) {
    float part = 0.0f;
    for (int i = 0; i < threads / 8; ++i) part += scratch[32 * i + THREAD];
    partial[THREAD] = part;
  }
  BARRIER();
  float4 total = vload4(0, partial);
  UNROLL for (int i = 1; i < 8; ++i) total += vload4(i, partial);
  const Sum4 sum = {total.x, total.y, total.z, total.w};
  return sum;
}

#endif
