add_subdirectory(capture)

set(standalone_sources selftest/fmt_inside.cpp selftest/older_glibc.cpp)
phaselens_sources(sources selftest/*.cpp)
list(REMOVE_ITEM sources ${standalone_sources} selftest/main.cpp)
add_library(phaselens_checks STATIC ${sources})
target_link_libraries(phaselens_checks PUBLIC phaselens_devices)

# The self-test and the GPU kit are copied to GPU servers, and need only the C library there. Their C++ runtime is kept
# private, so that a driver that brings its own does not meet ours.
set(own_runtime -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL,--as-needed)
add_executable(phaselens-selftest ${standalone_sources} selftest/main.cpp)
target_link_libraries(phaselens-selftest PRIVATE phaselens_checks)
target_link_options(phaselens-selftest PRIVATE ${own_runtime})
if(PHASELENS_STANDALONE)
  return()
endif()

find_path(CLI11_INCLUDE_DIR CLI/CLI.hpp REQUIRED)
add_dependencies(phaselens_recorder phaselens-capture-icd)

phaselens_sources(sources kit/*.cpp)
list(REMOVE_ITEM sources kit/main.cpp)
add_library(phaselens_kit STATIC ${sources})
target_link_libraries(phaselens_kit PUBLIC phaselens_checks phaselens_recorder)
add_executable(phaselens-gpu-kit EXCLUDE_FROM_ALL ${standalone_sources} kit/main.cpp)
target_link_libraries(phaselens-gpu-kit PRIVATE phaselens_kit phaselens_setup phaselens_formats -l:libsqlite3.a -l:libz.a)
target_link_options(phaselens-gpu-kit PRIVATE ${own_runtime})

add_library(phaselens_operators STATIC operators.cpp)
target_link_libraries(phaselens_operators PUBLIC phaselens_stages phaselens_devices)

phaselens_sources(sources cli/*.cpp)
list(REMOVE_ITEM sources cli/main.cpp)
add_library(phaselens_cli STATIC ${sources})
target_include_directories(phaselens_cli SYSTEM PRIVATE ${CLI11_INCLUDE_DIR})
target_link_libraries(phaselens_cli PUBLIC phaselens_checks phaselens_stages)
# CLI11 is slow to compile, and parsing is quick however it is built.
set_source_files_properties(cli/chain_parser.cpp cli/command_line.cpp cli/shared_flags.cpp PROPERTIES
  COMPILE_DEFINITIONS PHASELENS_VERSION="${PROJECT_VERSION}"
  COMPILE_OPTIONS -O0)

configure_file(../packaging/onnx_runtime.sh ${PROJECT_BINARY_DIR}/lib/phaselens/onnx_runtime.sh COPYONLY)
# A build keeps to the one that it was made beside, whichever cache it is later run with.
execute_process(COMMAND ${PROJECT_SOURCE_DIR}/packaging/onnx_runtime.sh --find
  OUTPUT_VARIABLE onnx_runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
if(onnx_runtime)
  file(CREATE_LINK ${onnx_runtime} ${PROJECT_BINARY_DIR}/lib/phaselens/libonnxruntime.so.1 SYMBOLIC)
endif()
add_executable(phaselens cli/main.cpp)
target_link_libraries(phaselens PRIVATE phaselens_cli phaselens_operators)

if(PHASELENS_UI)
  include(${PROJECT_SOURCE_DIR}/cmake/Sample.cmake)
  add_executable(phaselens-ui window_main.cpp)
  target_compile_definitions(phaselens-ui PRIVATE PHASELENS_VERSION="${PROJECT_VERSION}")
  target_link_libraries(phaselens-ui PRIVATE phaselens_window phaselens_operators)
endif()
