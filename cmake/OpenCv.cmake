# The target phaselens_opencv: core, imgproc and video. Never imgcodecs, which on Debian loads some 139 libraries.
# Found by its parts, since Debian keeps OpenCV's own CMake files in the package that installs every module.

find_path(OPENCV_INCLUDE_DIR opencv2/video/tracking.hpp PATH_SUFFIXES opencv4 REQUIRED)
add_library(phaselens_opencv INTERFACE)
target_include_directories(phaselens_opencv SYSTEM INTERFACE ${OPENCV_INCLUDE_DIR})
foreach(module video imgproc core)
  find_library(OPENCV_${module}_LIBRARY opencv_${module} REQUIRED)
  target_link_libraries(phaselens_opencv INTERFACE ${OPENCV_${module}_LIBRARY})
endforeach()
