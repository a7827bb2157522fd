# Sets HIGHWAY_INCLUDE_DIR, and HIGHWAY_DEFINITIONS, which leave only the targets that core/base/simd.h can pick.

find_path(HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  # Arm runs NEON. SVE's vectors have no size, so they cannot be members or array elements.
  set(unused SVE SVE2 SVE_256 SVE2_128)
  set(HIGHWAY_DEFINITIONS HWY_COMPILE_ONLY_STATIC)
else()
  set(unused SSSE3 AVX3_DL AVX3_ZEN4 AVX3_SPR AVX10_2)
endif()

# Each version knows more of them.
file(READ ${HIGHWAY_INCLUDE_DIR}/hwy/detect_targets.h known_targets)
set(disabled "")
foreach(target IN LISTS unused)
  if(known_targets MATCHES "#define HWY_${target} ")
    list(APPEND disabled HWY_${target})
  endif()
endforeach()
list(JOIN disabled | disabled)
list(APPEND HIGHWAY_DEFINITIONS "HWY_DISABLED_TARGETS=(${disabled})")
