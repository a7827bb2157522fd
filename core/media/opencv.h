#pragma once

#include <opencv2/core.hpp>
#include <type_traits>

#include "core/base/image.h"

namespace phaselens {

// A header over the same pixels. OpenCV has no read-only matrix, so that of a const view must only be read.
template <class Pixel>
cv::Mat as_mat(ImageView<Pixel> image) {
  using Plain = std::remove_const_t<Pixel>;
  int type = CV_8UC(sizeof(Plain));
  if constexpr (std::is_arithmetic_v<Plain>) type = cv::traits::Type<Plain>::value;
  return {image.height, image.width, type, const_cast<Plain*>(image.data),
          static_cast<std::size_t>(image.stride)};
}

}  // namespace phaselens
