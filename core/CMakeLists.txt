# What the self-test may use: no FFmpeg, no OpenCV, and no file formats.
phaselens_sources(sources base/*.cpp ops/*/compute/*.cpp pipeline/*.cpp profile/*.cpp sample/*.cpp selftest/*.cpp)
add_library(phaselens_core STATIC ${sources})
target_include_directories(phaselens_core SYSTEM PRIVATE ${HIGHWAY_INCLUDE_DIR})
target_compile_options(phaselens_core PRIVATE $<$<CONFIG:Release>:-O3>)
target_compile_definitions(phaselens_core PRIVATE ${HIGHWAY_DEFINITIONS})
target_link_libraries(phaselens_core PUBLIC fmt::fmt Threads::Threads)
if(PHASELENS_STANDALONE)
  return()
endif()

find_package(nlohmann_json REQUIRED)
find_package(SQLite3 REQUIRED GLOBAL)
find_package(ZLIB REQUIRED GLOBAL)
find_package(ICU REQUIRED GLOBAL COMPONENTS i18n uc)
find_package(TIFF 4.5 REQUIRED GLOBAL)
# Debian's CMake package of it warns of a faulty installation, unless Imath's Python module is there too.
pkg_check_modules(OPENEXR REQUIRED OpenEXR>=3.1)
add_library(phaselens_openexr INTERFACE)
target_include_directories(phaselens_openexr SYSTEM INTERFACE ${OPENEXR_INCLUDE_DIRS})
target_link_libraries(phaselens_openexr INTERFACE ${OPENEXR_LINK_LIBRARIES})
pkg_check_modules(FFMPEG REQUIRED IMPORTED_TARGET GLOBAL libavformat libavcodec libavutil libswscale)
pkg_check_modules(HEIF REQUIRED IMPORTED_TARGET GLOBAL libheif)
pkg_check_modules(FILE_FORMATS REQUIRED IMPORTED_TARGET GLOBAL libzip yaml-cpp liblzf)
pkg_check_modules(CURL REQUIRED IMPORTED_TARGET GLOBAL libcurl>=7.85)

phaselens_sources(sources formats/*.cpp)
add_library(phaselens_formats STATIC ${sources})
target_link_libraries(phaselens_formats PUBLIC phaselens_core PRIVATE nlohmann_json::nlohmann_json SQLite::SQLite3 ZLIB::ZLIB
  ICU::i18n ICU::uc PkgConfig::FILE_FORMATS)

phaselens_sources(sources media/*.cpp)
add_library(phaselens_media STATIC ${sources})
target_link_libraries(phaselens_media PUBLIC phaselens_formats PRIVATE PkgConfig::FFMPEG ZLIB::ZLIB phaselens_opencv
  TIFF::TIFF phaselens_openexr PkgConfig::HEIF)

# Settings as a recording holds them. The GPU kit links these, and no other task.
set(setup_sources ops/sparse/task/sparse_spec.cpp run/registry.cpp run/saved_setup.cpp run/setup.cpp)
add_library(phaselens_setup STATIC ${setup_sources})
target_link_libraries(phaselens_setup PUBLIC phaselens_formats)

phaselens_sources(sources capture/*.cpp)
add_library(phaselens_recorder STATIC ${sources})
target_link_libraries(phaselens_recorder PUBLIC phaselens_setup PRIVATE ${CMAKE_DL_LIBS})

phaselens_sources(sources inference/*.cpp ops/*/task/*.cpp run/*.cpp)
list(REMOVE_ITEM sources ${setup_sources})
add_library(phaselens_stages STATIC ${sources})
set_source_files_properties(run/saved_setup.cpp PROPERTIES COMPILE_DEFINITIONS PHASELENS_VERSION="${PROJECT_VERSION}")
target_link_libraries(phaselens_stages PUBLIC phaselens_recorder phaselens_media
  PRIVATE nlohmann_json::nlohmann_json phaselens_opencv PkgConfig::CURL ${CMAKE_DL_LIBS})
phaselens_embed_file(core/inference/graphs/dinov2-small.onnx)
phaselens_embed_file(core/inference/graphs/resnet18.onnx)

# Drawing trails over a picture is pixel code too.
set_source_files_properties(ops/track/task/track_drawing.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)

if(PHASELENS_SANITIZER STREQUAL address)
  # The fuzzer steers by what these do.
  target_compile_options(phaselens_formats PRIVATE -fsanitize=fuzzer-no-link)
  phaselens_sources(parsers profile/*.cpp media/*depth*.cpp media/npy_clip.cpp media/tiff_*.cpp ops/*/task/*_csv.cpp)
  set_source_files_properties(${parsers} PROPERTIES COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
endif()
