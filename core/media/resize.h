#pragma once

#include "core/base/image.h"

namespace phaselens {

enum class Interpolation : std::uint8_t {
  nearest,  // for numbers that cannot be blended, such as labels
  linear,
  area,  // for shrinking
};

// Rows with no gap between them, such as one channel of a tensor.
template <class Pixel>
ImageView<Pixel> packed_view(Pixel* pixels, Size size) {
  return {pixels, size.width, size.height, size.width * static_cast<std::ptrdiff_t>(sizeof(Pixel))};
}

// By OpenCV, with pixel centres at the halves. The `preprocess` operator is measured, and has its own.
void resize_image(ImageView<const float> from, ImageView<float> to, Interpolation interpolation);
void resize_image(Plane from, ImageView<std::uint8_t> to, Interpolation interpolation);

}  // namespace phaselens
