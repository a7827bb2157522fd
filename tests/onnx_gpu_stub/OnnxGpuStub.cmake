# A stub of ONNX Runtime's GPU build, for phaselens-standin to load, and an empty cuDNN for it to need.

execute_process(COMMAND ${CMAKE_CURRENT_LIST_DIR}/headers.sh --find
  OUTPUT_VARIABLE headers OUTPUT_STRIP_TRAILING_WHITESPACE)
execute_process(COMMAND ${PROJECT_SOURCE_DIR}/packaging/onnx_runtime.sh --find
  OUTPUT_VARIABLE library OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT headers OR NOT library)
  return()
endif()

set(declarations ${PROJECT_SOURCE_DIR}/core/inference/onnx_c_api.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${declarations})
file(READ ${declarations} text)
string(REGEX MATCHALL "\nconstexpr (Function|Call|Get|Make)<[^;]+" functions "${text}")
list(TRANSFORM functions REPLACE ".*[ \n]([A-Za-z_]+)$" "PHASELENS_FUNCTION(\\1)")
# A list is joined by semicolons.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/tests/onnx_gpu_stub/declared_functions.inc CONTENT "@functions@;\n" @ONLY)

phaselens_sources(sources ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
add_library(onnx-gpu-stub MODULE ${sources})
target_include_directories(onnx-gpu-stub SYSTEM PRIVATE ${headers})
target_compile_definitions(onnx-gpu-stub PRIVATE REAL_ONNX_RUNTIME="${library}")
target_compile_options(onnx-gpu-stub PRIVATE -O0)
if(PHASELENS_SANITIZER STREQUAL address)
  # The product calls it through types of its own.
  target_compile_options(onnx-gpu-stub PRIVATE -fno-sanitize=function)
endif()
target_link_libraries(onnx-gpu-stub PRIVATE ${CMAKE_DL_LIBS})

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/cudnn_stub.cpp CONTENT "")
add_library(cudnn-stub MODULE ${PROJECT_BINARY_DIR}/generated/cudnn_stub.cpp)
# No real one has this version.
target_link_options(cudnn-stub PRIVATE LINKER:-soname,libcudnn.so.0)

set_target_properties(onnx-gpu-stub cudnn-stub PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
target_link_options(phaselens-standin PRIVATE LINKER:--export-dynamic-symbol=_ZN9phaselens7standin*cuda*)
add_dependencies(phaselens-standin onnx-gpu-stub cudnn-stub)
