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
list(REMOVE_ITEM sources cli/main.cpp)
add_library(phaselens_cli STATIC ${sources})
target_include_directories(phaselens_cli SYSTEM PRIVATE ${CLI11_INCLUDE_DIR})
target_link_libraries(phaselens_cli PUBLIC phaselens_checks phaselens_stages)
# CLI11 is slow to compile, and parsing is quick however it is built.
set_source_files_properties(cli/chain_parser.cpp cli/command_line.cpp cli/shared_flags.cpp PROPERTIES
  COMPILE_DEFINITIONS PHASELENS_VERSION="${PROJECT_VERSION}"
  COMPILE_OPTIONS -O0)

add_executable(phaselens cli/main.cpp)
target_link_libraries(phaselens PRIVATE phaselens_cli phaselens_operators)

if(PHASELENS_UI)
  add_executable(phaselens-ui window_main.cpp)
  target_compile_definitions(phaselens-ui PRIVATE PHASELENS_VERSION="${PROJECT_VERSION}")
  target_link_libraries(phaselens-ui PRIVATE phaselens_window phaselens_operators)
endif()
