#pragma once

// Atomics on global memory, for kernels in the dialect. Each gives the value that was there before.
//
// None orders other accesses, and OpenCL 1.2 has no fence that reaches past a block. So within a launch, all
// that one block may learn from another is what an atomic returns; everything else waits for the next launch.

#include "cuda/runtime/dialect.h"

#if defined(__CUDACC__)

static_assert(sizeof(unsigned long) == sizeof(unsigned long long));

DEVICE_FN int fetch_add_int(int* cell, int amount) { return atomicAdd(cell, amount); }

DEVICE_FN unsigned int fetch_or_bits(unsigned int* cell, unsigned int bits) { return atomicOr(cell, bits); }

DEVICE_FN unsigned int fetch_and_bits(unsigned int* cell, unsigned int bits) { return atomicAnd(cell, bits); }

DEVICE_FN int compare_and_swap_int(int* cell, int expected, int wanted) {
  return atomicCAS(cell, expected, wanted);
}

DEVICE_FN unsigned long fetch_add_long(unsigned long* cell, unsigned long amount) {
  return atomicAdd(reinterpret_cast<unsigned long long*>(cell), amount);
}

DEVICE_FN unsigned long compare_and_swap(unsigned long* cell, unsigned long expected, unsigned long wanted) {
  return atomicCAS(reinterpret_cast<unsigned long long*>(cell), expected, wanted);
}

#else

DEVICE_FN int fetch_add_int(GLOBAL int* cell, int amount) { return atomic_add(cell, amount); }

DEVICE_FN uint fetch_or_bits(GLOBAL uint* cell, uint bits) { return atomic_or(cell, bits); }

DEVICE_FN uint fetch_and_bits(GLOBAL uint* cell, uint bits) { return atomic_and(cell, bits); }

// Stores `wanted` if the cell holds `expected`.
DEVICE_FN int compare_and_swap_int(GLOBAL int* cell, int expected, int wanted) {
  return atomic_cmpxchg(cell, expected, wanted);
}

// A device without this extension still builds the modules that keep to 32 bits.
#if defined(cl_khr_int64_base_atomics)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

DEVICE_FN ulong fetch_add_long(GLOBAL ulong* cell, ulong amount) { return atom_add(cell, amount); }

DEVICE_FN ulong compare_and_swap(GLOBAL ulong* cell, ulong expected, ulong wanted) {
  return atom_cmpxchg(cell, expected, wanted);
}
#endif

#endif
