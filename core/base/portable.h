#pragma once

// Lets a header of constants and scalar functions serve C++, CUDA and OpenCL C alike, so that the CPU and
// the kernels decide by the same rules. Such a header keeps to C, between PORTABLE_BEGIN and PORTABLE_END.

#if defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)
#define PORTABLE_BEGIN
#define PORTABLE_END
// Oclgrind cannot run what LLVM makes of a struct returned through a call that is only partly inlined.
#define PORTABLE_FN static inline __attribute__((always_inline))
#elif defined(__CUDACC__)
#define PORTABLE_BEGIN
#define PORTABLE_END
#define PORTABLE_FN static __device__ __forceinline__
#else
#include <cmath>

#define PORTABLE_BEGIN namespace phaselens::portable {
#define PORTABLE_END }
#define PORTABLE_FN inline

namespace phaselens::portable {
using std::fabs;
using std::floor;
using std::log2;
using std::sqrt;
}  // namespace phaselens::portable
#endif

PORTABLE_BEGIN

typedef struct {
  float x;
  float y;
} Point;

// Four sums that are gathered together.
typedef struct {
  float a;
  float b;
  float c;
  float d;
} Sum4;

PORTABLE_FN Point make_point(float x, float y) {
  const Point point = {x, y};
  return point;
}

PORTABLE_FN int clamp_int(int value, int low, int high) {
  return value < low ? low : (value > high ? high : value);
}

// Gives `low` for NaN.
PORTABLE_FN float clamp_float(float value, float low, float high) {
  return value > low ? (value < high ? value : high) : low;
}

PORTABLE_END
