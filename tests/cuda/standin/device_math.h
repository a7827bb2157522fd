#pragma once

// CUDA's vector types, with its alignments, and its arithmetic.

#include <bit>
#include <cmath>
#include <type_traits>

namespace phaselens::standin {

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define STANDIN_VECTORS(name, T)                                                \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                            \
  struct name##3 { T x, y, z; };                                                \
  struct alignas(sizeof(T) > 4 ? 16 : 4 * sizeof(T)) name##4 { T x, y, z, w; }; \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }                    \
  inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }            \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
// NOLINTEND(bugprone-macro-parentheses)
STANDIN_VECTORS(char, signed char)
STANDIN_VECTORS(uchar, unsigned char)
STANDIN_VECTORS(short, short)
STANDIN_VECTORS(ushort, unsigned short)
STANDIN_VECTORS(int, int)
STANDIN_VECTORS(uint, unsigned)
STANDIN_VECTORS(long, long)
STANDIN_VECTORS(ulong, unsigned long)
STANDIN_VECTORS(longlong, long long)
STANDIN_VECTORS(ulonglong, unsigned long long)
STANDIN_VECTORS(float, float)
#undef STANDIN_VECTORS

// The C library's own take doubles, where CUDA's have overloads for floats.
using std::abs, std::acos, std::asin, std::atan, std::atan2, std::cbrt, std::ceil, std::copysign, std::cos,
    std::exp, std::exp2, std::expm1, std::fabs, std::floor, std::fma, std::fmax, std::fmin, std::fmod,
    std::frexp, std::hypot, std::isfinite, std::isinf, std::isnan, std::ldexp, std::log, std::log10,
    std::log1p, std::log2, std::pow, std::rint, std::round, std::signbit, std::sin, std::sqrt, std::tan,
    std::tanh, std::trunc;

// Of floats, these pass over a NaN.
template <class A, class B, class T = decltype(A() + B())>
T min(A a, B b) {
  return static_cast<T>(b) < static_cast<T>(a) || std::isnan(a) ? b : a;
}
template <class A, class B, class T = decltype(A() + B())>
T max(A a, B b) {
  return static_cast<T>(b) > static_cast<T>(a) || std::isnan(a) ? b : a;
}

inline float rsqrtf(float x) { return 1 / std::sqrt(x); }
inline float rsqrt(float x) { return rsqrtf(x); }
inline float __fdividef(float x, float y) { return x / y; }
inline float __expf(float x) { return std::exp(x); }
inline float __logf(float x) { return std::log(x); }
inline float __saturatef(float x) { return min(max(x, 0.0F), 1.0F); }
inline int __float2int_rn(float x) { return static_cast<int>(std::lrint(x)); }

inline int __float_as_int(float x) { return std::bit_cast<int>(x); }
inline unsigned __float_as_uint(float x) { return std::bit_cast<unsigned>(x); }
inline float __int_as_float(int x) { return std::bit_cast<float>(x); }
inline float __uint_as_float(unsigned x) { return std::bit_cast<float>(x); }

inline int __popc(unsigned x) { return std::popcount(x); }
inline int __popcll(unsigned long long x) { return std::popcount(x); }
inline int __clz(unsigned x) { return std::countl_zero(x); }
inline int __ffs(unsigned x) { return x == 0 ? 0 : std::countr_zero(x) + 1; }
inline unsigned __umulhi(unsigned a, unsigned b) { return static_cast<unsigned long long>(a) * b >> 32; }

}  // namespace phaselens::standin
