#include "core/media/opencv.h"

namespace phaselens {
namespace {

// OpenCV's pool is one for the process, and its workers spin after each job. Left on, it would let a resize
// take cores that a measured run was not given.
const bool kIsPoolOff = [] {  // NOLINT(bugprone-throwing-static-initialization)
  cv::setNumThreads(0);
  return true;
}();

}  // namespace

cv::Mat wrap_pixels(Size size, int type, const void* data, std::ptrdiff_t stride) {
  return {size.height, size.width, type, const_cast<void*>(data), static_cast<std::size_t>(stride)};
}

}  // namespace phaselens
