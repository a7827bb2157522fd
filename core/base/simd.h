#pragma once

#include <cstdint>
#include <string_view>

// Picks among the builds that Highway makes of a function. Highway's own dispatcher lives in a shared
// library, which the single-file self-test cannot carry, so only its headers are used.
#define PHASELENS_SIMD_DISPATCH(function)                                              \
  ::phaselens::pick_for_processor<decltype(&HWY_STATIC_DISPATCH(function))>(           \
      HWY_CHOOSE_AVX3(function), HWY_CHOOSE_AVX2(function), HWY_CHOOSE_SSE4(function), \
      &HWY_STATIC_DISPATCH(function))

namespace phaselens {

enum class SimdLevel : std::uint8_t { baseline, sse4, avx2, avx512 };

// The best level that the processor has, unless limited.
SimdLevel simd_level();
std::string_view simd_level_name(SimdLevel level);

// Lets one machine test and time the narrower paths.
void limit_simd_level(SimdLevel limit);

template <class Function>
Function pick_for_processor(Function avx512, Function avx2, Function sse4, Function baseline) {
  const SimdLevel level = simd_level();
  if (level >= SimdLevel::avx512 && avx512 != nullptr) return avx512;
  if (level >= SimdLevel::avx2 && avx2 != nullptr) return avx2;
  if (level >= SimdLevel::sse4 && sse4 != nullptr) return sse4;
  return baseline;
}

}  // namespace phaselens
