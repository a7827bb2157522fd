# Builds each .cu file twice over: as text for OpenCL, and with nvcc where there is one.

include(${CMAKE_CURRENT_LIST_DIR}/Nvcc.cmake)
if(PHASELENS_HAS_CUDA)
  set(CMAKE_CUDA_COMPILER ${PHASELENS_NVCC})
  set(CMAKE_CUDA_STANDARD 17)
  enable_language(CUDA)
  find_package(CUDAToolkit REQUIRED)
endif()

# For cuda/DIR/NAME.cu, adds the function NAME_module(), declared in "cuda/DIR/NAME_module.h".
function(phaselens_add_kernels target)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source STEM name)
    cmake_path(GET source PARENT_PATH folder)
    set(base ${PROJECT_BINARY_DIR}/generated/cuda/${folder}/${name}_module)
    file(CONFIGURE OUTPUT ${base}.h CONTENT [[
#pragma once
#include "cuda/runtime/device.h"
namespace phaselens {
const KernelModule& @name@_module();
}
]] @ONLY)
    add_custom_command(
      OUTPUT ${base}.cpp ${base}_entries.cu
      COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DSOURCE=cuda/${source} -DNAME=${name} -DBASE=${base}
              -DWITH_CUDA=${PHASELENS_HAS_CUDA} -P ${PROJECT_SOURCE_DIR}/cmake/EmbedKernel.cmake
      DEPENDS ${source} ${PROJECT_SOURCE_DIR}/cmake/EmbedKernel.cmake
      DEPFILE ${base}.d
      VERBATIM)
    target_sources(${target} PRIVATE ${base}.cpp)
    string(APPEND includes "#include \"cuda/${folder}/${name}_module.h\"\n")
    string(APPEND modules "&${name}_module(), ")
    if(PHASELENS_HAS_CUDA)
      target_sources(${target} PRIVATE ${base}_entries.cu)
      # Shared headers hold functions that a given kernel does not call (177).
      set(options --diag-suppress=177 -Xptxas=--warn-on-spills,--warn-on-local-memory-usage)
      if(PHASELENS_WERROR)
        list(APPEND options -Werror=all-warnings)
      endif()
      set_source_files_properties(${base}_entries.cu PROPERTIES COMPILE_OPTIONS "${options}")
    endif()
  endforeach()
  set(listing ${PROJECT_BINARY_DIR}/generated/cuda/all_kernel_modules.cpp)
  file(CONFIGURE OUTPUT ${listing} CONTENT [[
@includes@
std::vector<const phaselens::KernelModule*> phaselens::all_kernel_modules() { return {@modules@}; }
]] @ONLY)
  target_sources(${target} PRIVATE ${listing})
endfunction()
