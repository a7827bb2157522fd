#include "core/media/opencv.h"

namespace phaselens {
namespace {

// Its workers spin after each job, so they would take cores that a measured run was not given.
const bool kIsPoolOff = [] {  // NOLINT(bugprone-throwing-static-initialization)
  cv::setNumThreads(0);
  return true;
}();

}  // namespace

std::unique_lock<std::mutex> lock_opencv(int threads) {
  static std::mutex mutex;
  std::unique_lock lock(mutex);
  if (cv::getNumThreads() != threads) cv::setNumThreads(threads > 1 ? threads : 0);
  return lock;
}

cv::Mat wrap_pixels(Size size, int type, const void* data, std::ptrdiff_t stride) {
  return {size.height, size.width, type, const_cast<void*>(data), static_cast<std::size_t>(stride)};
}

}  // namespace phaselens
