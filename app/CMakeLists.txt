find_path(CLI11_INCLUDE_DIR CLI/CLI.hpp REQUIRED)

phaselens_sources(sources selftest/*.cpp)
list(REMOVE_ITEM sources selftest/fmt_inside.cpp selftest/main.cpp)
add_library(phaselens_checks STATIC ${sources})
target_link_libraries(phaselens_checks PUBLIC phaselens_devices)

add_executable(phaselens-selftest selftest/fmt_inside.cpp selftest/main.cpp)
target_link_libraries(phaselens-selftest PRIVATE phaselens_checks)
# Kept private, so that a driver that brings its own C++ runtime does not meet ours.
target_link_options(phaselens-selftest PRIVATE -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL,--as-needed)

add_library(phaselens_operators STATIC operators.cpp)
target_link_libraries(phaselens_operators PUBLIC phaselens_stages phaselens_devices)

phaselens_sources(sources cli/*.cpp)
add_executable(phaselens ${sources})
target_include_directories(phaselens SYSTEM PRIVATE ${CLI11_INCLUDE_DIR})
set_source_files_properties(cli/main.cpp PROPERTIES
  COMPILE_DEFINITIONS PHASELENS_VERSION="${PROJECT_VERSION}"
  COMPILE_OPTIONS -O1)
target_link_libraries(phaselens PRIVATE phaselens_checks phaselens_operators)

if(PHASELENS_UI)
  add_executable(phaselens-ui window_main.cpp)
  target_compile_definitions(phaselens-ui PRIVATE PHASELENS_VERSION="${PROJECT_VERSION}")
  target_link_libraries(phaselens-ui PRIVATE phaselens_window phaselens_operators)
endif()
