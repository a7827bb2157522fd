#pragma once

#include <mutex>
#include <opencv2/core.hpp>
#include <type_traits>

#include "core/base/image.h"

namespace phaselens {

// Hold it around each call that OpenCV may spread over threads. Its pool is one for the process, and cannot
// be changed while it is in use. A change takes milliseconds, so the pool is left as it is afterwards.
[[nodiscard]] std::unique_lock<std::mutex> lock_opencv(int threads = 1);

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
