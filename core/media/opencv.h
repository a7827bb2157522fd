#pragma once

#include <opencv2/core.hpp>
#include <type_traits>

#include "core/base/image.h"

// OpenCV works on the calling thread alone. A method that is measured on more holds an OpenCvThreads.

namespace phaselens {

// Lets OpenCV use its own pool of so many threads, until it ends.
class OpenCvThreads {
 public:
  explicit OpenCvThreads(int threads) : threads_(threads) {}
  ~OpenCvThreads() { cv::setNumThreads(0); }
  OpenCvThreads(const OpenCvThreads&) = delete;
  OpenCvThreads& operator=(const OpenCvThreads&) = delete;

  // Before each use, since another operator may have changed the pool. Changing it takes milliseconds.
  void claim() const {
    if (cv::getNumThreads() != threads_) cv::setNumThreads(threads_ > 1 ? threads_ : 0);
  }

 private:
  int threads_;
};

cv::Mat wrap_pixels(Size size, int type, const void* data, std::ptrdiff_t stride);

// A header over the same pixels. OpenCV has no read-only matrix, so that of a const view must only be read.
template <class Pixel>
cv::Mat as_mat(ImageView<Pixel> image) {
  using Plain = std::remove_const_t<Pixel>;
  int type = CV_8UC(sizeof(Plain));
  if constexpr (std::is_arithmetic_v<Plain>) type = cv::traits::Type<Plain>::value;
  return wrap_pixels(image.size(), type, image.data, image.stride);
}

}  // namespace phaselens
