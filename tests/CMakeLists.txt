# Nothing here is part of `all`, so the product builds without the test packages.
find_package(GTest QUIET)
find_package(rapidcheck QUIET)
find_package(Boost QUIET CONFIG COMPONENTS context)
pkg_check_modules(RTSP_SERVER QUIET IMPORTED_TARGET gstreamer-rtsp-server-1.0)
if(NOT GTest_FOUND OR NOT rapidcheck_FOUND OR NOT Boost_FOUND OR NOT RTSP_SERVER_FOUND)
  return()
endif()
include(GoogleTest)
enable_testing()
include_directories(SYSTEM ${OPENCV_INCLUDE_DIR})

include(cuda/standin/StandIn.cmake)
include(cupti_stub/CuptiStub.cmake)
include(onnx_gpu_stub/OnnxGpuStub.cmake)

add_executable(phaselens-test-rtsp support/rtsp_server_main.cpp)
target_link_libraries(phaselens-test-rtsp PRIVATE PkgConfig::RTSP_SERVER)

phaselens_sources(sources support/*.cpp)
list(REMOVE_ITEM sources support/rtsp_server_main.cpp)
add_library(phaselens_test_support STATIC ${sources})
target_compile_definitions(phaselens_test_support PRIVATE
  PHASELENS_SOURCE_DIR="${PROJECT_SOURCE_DIR}" PHASELENS_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
target_link_libraries(phaselens_test_support PUBLIC phaselens_operators phaselens_standin)

# Tests themselves are not optimised, which halves the time to build them.
function(phaselens_add_tests target)
  add_executable(${target} ${ARGN})
  target_compile_options(${target} PRIVATE -O0)
  target_link_libraries(${target} PRIVATE phaselens_test_support GTest::gtest)
  add_dependencies(${target} phaselens phaselens-selftest phaselens-test-rtsp)
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
    PROPERTIES TIMEOUT 900 ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

add_library(phaselens_fuzz OBJECT fuzz/parsers.cpp)
target_link_libraries(phaselens_fuzz PUBLIC phaselens_test_support)
add_library(phaselens_fuzz_target OBJECT fuzz/target.cpp)
if(PHASELENS_SANITIZER STREQUAL address)
  add_executable(phaselens-fuzz)
  target_link_libraries(phaselens-fuzz PRIVATE phaselens_fuzz phaselens_fuzz_target -fsanitize=fuzzer)
endif()

phaselens_sources(sources app/*.cpp core/*.cpp cuda/*.cpp fuzz/*_test.cpp)
list(FILTER sources EXCLUDE REGEX ^cuda/standin/)
phaselens_add_tests(phaselens-tests ${sources})
add_dependencies(phaselens-tests phaselens-standin phaselens-selftest-standin phaselens-gpu-kit phaselens-gpu-kit-standin)
target_link_libraries(phaselens-tests PRIVATE phaselens_kit phaselens_fuzz GTest::gtest_main rapidcheck opencv_imgproc opencv_core
  TIFF::TIFF phaselens_openexr PkgConfig::HEIF)

add_library(nvidia-ml SHARED nvidia_tools_stub/stub.cpp)
set_target_properties(nvidia-ml PROPERTIES SOVERSION 1)
add_dependencies(phaselens-tests nvidia-ml)
if(TARGET cupti-stub)
  add_dependencies(phaselens-tests cupti-stub)
endif()

if(PHASELENS_UI)
  find_package(Qt6 REQUIRED COMPONENTS Test)
  phaselens_sources(sources ui/*.cpp)
  phaselens_add_tests(phaselens-window-tests ${sources})
  add_dependencies(phaselens-window-tests phaselens-ui)
  target_link_libraries(phaselens-window-tests PRIVATE phaselens_cli phaselens_window Qt6::Test)
endif()

phaselens_sources(sources bench/*.cpp)
if(NOT PHASELENS_UI)
  list(FILTER sources EXCLUDE REGEX bench/window_)
endif()
add_executable(phaselens-bench ${sources})
target_link_libraries(phaselens-bench PRIVATE
  phaselens_test_support opencv_dnn opencv_video opencv_imgproc opencv_core)
if(PHASELENS_UI)
  target_link_libraries(phaselens-bench PRIVATE phaselens_window)
  add_dependencies(phaselens-bench phaselens-ui)
endif()
