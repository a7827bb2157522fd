#pragma once

#include <cstdint>

#include "tests/cuda/standin/kernel.h"

namespace phaselens::standin {

// Runs the blocks one after another. In a block, each warp goes as far as it can before the next starts, and
// so does each thread in a warp, which is the worst case for a missing barrier. Throws Fault.
void run_grid(const HostKernel& kernel, dim3 grid, dim3 block, const void* const* arguments);

// The rest is for the thread that is running.

constexpr int warpSize = 32;
inline dim3 gridDim;
inline dim3 blockDim;
inline dim3 blockIdx;
inline dim3 threadIdx;

// Gives the number of threads that came with a true vote.
int wait_at_barrier(const char* file, int line, bool vote);

// What the lanes of a warp brought to a shuffle or a vote.
struct WarpExchange {
  unsigned lane = 0;  // of the caller
  unsigned present = 0;
  const std::uint64_t* values = nullptr;
};

// Waits for the lanes in `mask`, apart from those that have returned.
WarpExchange exchange_in_warp(unsigned mask, std::uint64_t value);

// Follows each declaration of shared memory. The first thread of a block to get there poisons it.
void declare_shared(void* memory, std::size_t bytes);

}  // namespace phaselens::standin
