# A stub of ONNX Runtime's GPU build, for phaselens-standin to load, and an empty cuDNN for it to need.

if(ONNX_RUNTIME_INCLUDE_DIR)
  file(STRINGS ${ONNX_RUNTIME_INCLUDE_DIR}/onnxruntime_c_api.h knows_input_places REGEX SessionGetMemoryInfoForInputs)
endif()
if(NOT knows_input_places)
  return()
endif()

phaselens_sources(sources ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
add_library(onnx-gpu-stub MODULE ${sources})
target_include_directories(onnx-gpu-stub SYSTEM PRIVATE ${ONNX_RUNTIME_INCLUDE_DIR})
target_compile_definitions(onnx-gpu-stub PRIVATE REAL_ONNX_RUNTIME="${ONNX_RUNTIME_LIBRARY}")
target_compile_options(onnx-gpu-stub PRIVATE -O0)
target_link_libraries(onnx-gpu-stub PRIVATE ${CMAKE_DL_LIBS})

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/cudnn_stub.cpp CONTENT "")
add_library(cudnn-stub MODULE ${PROJECT_BINARY_DIR}/generated/cudnn_stub.cpp)
# No real one has this version.
target_link_options(cudnn-stub PRIVATE LINKER:-soname,libcudnn.so.0)

set_target_properties(onnx-gpu-stub cudnn-stub PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
target_link_options(phaselens-standin PRIVATE LINKER:--export-dynamic-symbol=_ZN9phaselens7standin*cuda*)
add_dependencies(phaselens-standin onnx-gpu-stub cudnn-stub)
