#include "core/base/simd.h"

#include <algorithm>
#include <array>
#include <atomic>

namespace phaselens {
namespace {

SimdLevel detect_level() {
#if defined(__x86_64__)
  if (!__builtin_cpu_supports("sse4.2") || !__builtin_cpu_supports("aes") ||
      !__builtin_cpu_supports("pclmul")) {
    return SimdLevel::baseline;
  }
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2")) {
    return SimdLevel::sse4;
  }
  if (!__builtin_cpu_supports("avx512vl") || !__builtin_cpu_supports("avx512dq") ||
      !__builtin_cpu_supports("avx512bw")) {
    return SimdLevel::avx2;
  }
  return SimdLevel::avx512;
#else
  return SimdLevel::baseline;
#endif
}

std::atomic<SimdLevel> level_limit = SimdLevel::avx512;

}  // namespace

SimdLevel simd_level() {
  static const SimdLevel detected = detect_level();
  return std::min(detected, level_limit.load(std::memory_order_relaxed));
}

std::string_view simd_level_name(SimdLevel level) {
  constexpr std::array kNames{"baseline", "SSE4", "AVX2", "AVX-512"};
  return kNames[static_cast<std::size_t>(level)];
}

void limit_simd_level(SimdLevel limit) { level_limit = limit; }

}  // namespace phaselens
