find_path(OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)

phaselens_sources(sources *.cpp)
list(REMOVE_ITEM sources runtime/cuda_absent.cpp runtime/cuda_device.cpp)
add_library(phaselens_devices STATIC ${sources})
target_include_directories(phaselens_devices SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
target_link_libraries(phaselens_devices PUBLIC phaselens_core PRIVATE ${CMAKE_DL_LIBS})

phaselens_sources(kernels *.cu)
phaselens_add_kernels(phaselens_devices ${kernels})

if(PHASELENS_HAS_CUDA)
  target_sources(phaselens_devices PRIVATE runtime/cuda_device.cpp)
  set_source_files_properties(runtime/cuda_device.cpp PROPERTIES
    COMPILE_DEFINITIONS PHASELENS_OLDEST_CUDA_ARCHITECTURE=${PHASELENS_OLDEST_CUDA_ARCHITECTURE})
  target_link_libraries(phaselens_devices PRIVATE CUDA::cudart_static)
  # NVTX is a package of its own in some installations of the toolkit.
  find_path(NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h HINTS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH)
  if(NVTX_INCLUDE_DIR)
    set_source_files_properties(runtime/nvtx_ranges.cpp PROPERTIES COMPILE_DEFINITIONS PHASELENS_HAS_NVTX)
  endif()
  # Compiled but not linked, so that the build without nvcc cannot break unseen.
  add_library(phaselens_cuda_absent OBJECT runtime/cuda_absent.cpp)
else()
  target_sources(phaselens_devices PRIVATE runtime/cuda_absent.cpp)
endif()
