# What `record` loads into the user's program. These need only the C library, and export only their hooks.
set(folder ${PROJECT_BINARY_DIR}/lib/phaselens)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(phaselens-capture SHARED ${sources})
target_include_directories(phaselens-capture SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
target_link_options(phaselens-capture PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(phaselens-capture PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

add_library(phaselens-capture-icd SHARED icd/empty_driver.cpp)
target_link_libraries(phaselens-capture-icd PRIVATE phaselens-capture)

foreach(library phaselens-capture phaselens-capture-icd)
  set_target_properties(${library} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder} INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)
  # A sanitizer's runtime cannot be brought into another's program.
  target_compile_options(${library} PRIVATE -fno-sanitize=all)
  target_link_options(${library} PRIVATE -fno-sanitize=all -static-libstdc++ -static-libgcc
    LINKER:--exclude-libs,ALL,--as-needed,--gc-sections,-z,nodelete)
endforeach()
configure_file(python_sampler.py ${folder}/python_sampler.py COPYONLY)
