# The target fmt::fmt.

if(PHASELENS_STANDALONE)
  # The self-test compiles its own, so the headers of any architecture's package serve.
  find_path(FMT_INCLUDE_DIR fmt/core.h REQUIRED)
  add_library(fmt::fmt INTERFACE IMPORTED GLOBAL)
  target_include_directories(fmt::fmt INTERFACE ${FMT_INCLUDE_DIR})
else()
  find_package(fmt REQUIRED GLOBAL)
endif()

# Since 12.2, fmt/core.h leaves fmt::format out unless asked. Up to 10, fmt/format.h is much slower to compile.
if(NOT fmt_VERSION OR fmt_VERSION VERSION_GREATER_EQUAL 12.2)
  add_compile_definitions(FMT_DEPRECATED_HEAVY_CORE)
endif()
