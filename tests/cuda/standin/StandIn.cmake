# The stand-in for the CUDA runtime, and the product's programs linked with it.

set(here ${CMAKE_CURRENT_LIST_DIR})
set(cuda_device ${PROJECT_SOURCE_DIR}/cuda/runtime/cuda_device.cpp)
phaselens_sources(sources ${here}/*.cpp)
list(FILTER sources EXCLUDE REGEX always_in_place)
add_library(phaselens_standin STATIC ${sources} ${cuda_device})
target_include_directories(phaselens_standin PRIVATE ${here}/include)
target_link_libraries(phaselens_standin PUBLIC phaselens_devices PRIVATE Boost::context ${CMAKE_DL_LIBS})
if(PHASELENS_SANITIZER STREQUAL thread)
  # It would take a block's fibers for one thread with a broken stack.
  target_compile_options(phaselens_standin PRIVATE -fno-sanitize=thread)
endif()

# cuda_device.cpp is compiled again under other names, and the linker leads calls of the product's through
# standin.cpp, which chooses.
set_source_files_properties(${cuda_device} PROPERTIES COMPILE_DEFINITIONS
  "list_cuda_devices=list_standin_devices;open_cuda_device=open_standin_device;PHASELENS_OLDEST_CUDA_ARCHITECTURE=75")
set(list_symbol _ZN9phaselens17list_cuda_devicesEv)
set(open_symbol _ZN9phaselens16open_cuda_deviceERKNS_10DeviceInfoEi)
set_source_files_properties(${here}/standin.cpp PROPERTIES COMPILE_DEFINITIONS
  "LIST_CUDA_DEVICES_SYMBOL=\"${list_symbol}\";OPEN_CUDA_DEVICE_SYMBOL=\"${open_symbol}\"")
target_link_options(phaselens_standin INTERFACE
  LINKER:--wrap=${list_symbol},--wrap=${open_symbol},--undefined=__wrap_${list_symbol})

file(GLOB_RECURSE kernels CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/cuda/*.cu)
foreach(source IN LISTS kernels)
  cmake_path(GET source STEM name)
  set(output ${PROJECT_BINARY_DIR}/generated/standin/${name}.cpp)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DSOURCE=${source} -DNAME=${name} -DOUTPUT=${output}
            -P ${here}/HostKernels.cmake
    DEPENDS ${PROJECT_SOURCE_DIR}/${source} ${here}/HostKernels.cmake
    VERBATIM)
  target_sources(phaselens_standin PRIVATE ${output})
  # Warnings about kernels are left to nvcc and clang-tidy.
  set_source_files_properties(${output} PROPERTIES COMPILE_OPTIONS "-w;-fno-strict-aliasing")
  string(APPEND declarations "HostModule ${name}_host_module();\n")
  string(APPEND modules "${name}_host_module(), ")
endforeach()
set(listing ${PROJECT_BINARY_DIR}/generated/standin/host_modules.cpp)
file(CONFIGURE OUTPUT ${listing} CONTENT [[
#include "tests/cuda/standin/kernel.h"
namespace phaselens::standin {
@declarations@
std::span<const HostModule> host_modules() {
  static const HostModule modules[]{@modules@};
  return modules;
}
}
]] @ONLY)
target_sources(phaselens_standin PRIVATE ${listing})

add_library(phaselens_standin_always OBJECT ${here}/always_in_place.cpp)
foreach(program phaselens phaselens-selftest phaselens-gpu-kit)
  get_target_property(libraries ${program} LINK_LIBRARIES)
  add_executable(${program}-standin $<TARGET_OBJECTS:${program}>)
  target_link_libraries(${program}-standin PRIVATE phaselens_standin_always phaselens_standin ${libraries})
endforeach()
