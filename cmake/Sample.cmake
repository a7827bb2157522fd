# Renders the sample and links it into whatever holds the window, so that a first launch need not wait for it.
set(sample ${CMAKE_CURRENT_BINARY_DIR}/sample)
set(sample_files ${sample}/video.mp4 ${sample}/queries.csv ${sample}/truth.csv)
file(GLOB scene_sources ${PROJECT_SOURCE_DIR}/core/sample/*)
add_custom_command(OUTPUT ${sample_files}
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${sample}
  COMMAND phaselens sample ${sample} --no-depth >/dev/null
  DEPENDS ${scene_sources}
  COMMENT "Rendering the sample")
find_package(Qt6 REQUIRED COMPONENTS Core)
configure_file(${PROJECT_SOURCE_DIR}/resources/sample.qrc sample.qrc COPYONLY)
qt6_add_resources(sample_code ${CMAKE_CURRENT_BINARY_DIR}/sample.qrc OPTIONS --no-compress)
add_library(phaselens_sample_files OBJECT ${sample_code})
target_link_libraries(phaselens_window INTERFACE $<TARGET_OBJECTS:phaselens_sample_files>)
