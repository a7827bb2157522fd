#pragma once

// What nvcc gives a kernel: qualifiers, barriers, warp functions and atomics. Kernels are compiled inside
// this namespace.

#include "tests/cuda/standin/device_math.h"
#include "tests/cuda/standin/grid.h"
#include "tests/cuda/standin/memory.h"

#define __device__
#define __host__
#define __forceinline__ inline
#define __shared__ static
#define __align__(bytes) __attribute__((aligned(bytes)))

namespace phaselens::standin {

inline void __syncthreads(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  wait_at_barrier(file, line, false);
}
inline int __syncthreads_count(int vote, const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  return wait_at_barrier(file, line, vote != 0);
}
inline int __syncthreads_or(int vote, const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  return wait_at_barrier(file, line, vote != 0) > 0 ? 1 : 0;
}
inline int __syncthreads_and(int vote, const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  return wait_at_barrier(file, line, vote == 0) == 0 ? 1 : 0;
}

// One thread runs at a time, so every write is seen at once.
inline void __threadfence() {}
inline void __threadfence_block() {}

template <class T>
T __ldg(const T* address) {
  return *address;
}

inline void __syncwarp(unsigned mask = ~0U) { exchange_in_warp(mask, 0); }

template <class T>
std::uint64_t bits_of(T value) {
  static_assert(std::is_arithmetic_v<T>);
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  return bits;
}

// `source` maps the caller's lane to the one that it reads. A lane that takes no part gives poison.
template <class T, class Source>
T shuffle(unsigned mask, T value, const Source& source) {
  const WarpExchange warp = exchange_in_warp(mask, bits_of(value));
  const int lane = source(static_cast<int>(warp.lane));
  if ((warp.present >> lane & 1) != 0) {
    std::memcpy(&value, &warp.values[lane], sizeof value);
  } else {
    poison(&value, sizeof value);
  }
  return value;
}

template <class T>
T __shfl_sync(unsigned mask, T value, int from, int width = warpSize) {
  return shuffle(mask, value, [&](int lane) { return (lane & -width) + (from & (width - 1)); });
}
template <class T>
T __shfl_up_sync(unsigned mask, T value, int delta, int width = warpSize) {
  return shuffle(mask, value, [&](int lane) { return lane % width >= delta ? lane - delta : lane; });
}
template <class T>
T __shfl_down_sync(unsigned mask, T value, int delta, int width = warpSize) {
  return shuffle(mask, value, [&](int lane) { return lane % width + delta < width ? lane + delta : lane; });
}
template <class T>
T __shfl_xor_sync(unsigned mask, T value, int flip, int width = warpSize) {
  return shuffle(mask, value, [&](int lane) {
    const int other = lane ^ (flip & (warpSize - 1));
    return other < (lane & -width) + width ? other : lane;
  });
}

inline unsigned lanes_that_brought(const WarpExchange& warp, std::uint64_t value) {
  unsigned lanes = 0;
  for (int lane = 0; lane < warpSize; ++lane)
    lanes |= static_cast<unsigned>(warp.values[lane] == value) << lane;
  return lanes & warp.present;
}

inline unsigned __ballot_sync(unsigned mask, int vote) {
  return lanes_that_brought(exchange_in_warp(mask, vote != 0 ? 1 : 0), 1);
}
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0 ? 1 : 0; }
inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote == 0 ? 1 : 0) == 0 ? 1 : 0; }
template <class T>
unsigned __match_any_sync(unsigned mask, T value) {
  return lanes_that_brought(exchange_in_warp(mask, bits_of(value)), bits_of(value));
}

template <class T>
T atomicExch(T* cell, std::type_identity_t<T> value) {
  return std::exchange(*cell, value);
}
template <class T>
T atomicCAS(T* cell, std::type_identity_t<T> expected, std::type_identity_t<T> wanted) {
  return atomicExch(cell, *cell == expected ? wanted : *cell);
}

#define STANDIN_ATOMIC(name, result)               \
  template <class T>                               \
  T name(T* cell, std::type_identity_t<T> value) { \
    return atomicExch(cell, result);               \
  }
STANDIN_ATOMIC(atomicAdd, *cell + value)
STANDIN_ATOMIC(atomicSub, *cell - value)
STANDIN_ATOMIC(atomicMin, min(*cell, value))
STANDIN_ATOMIC(atomicMax, max(*cell, value))
STANDIN_ATOMIC(atomicAnd, value&* cell)
STANDIN_ATOMIC(atomicOr, *cell | value)
STANDIN_ATOMIC(atomicXor, *cell ^ value)
STANDIN_ATOMIC(atomicInc, *cell >= value ? 0 : *cell + 1)
#undef STANDIN_ATOMIC

}  // namespace phaselens::standin
