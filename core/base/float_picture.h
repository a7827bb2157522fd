#pragma once

#include <span>

#include "core/base/image.h"

namespace phaselens {

struct ValueRange {
  float least = 0;
  float most = 0;
};

// It leaves out NaN, and is 0 to 0 if that is all there is.
ValueRange value_range(std::span<const float> values);

// Red, green and blue are packed planes that lie `channel_step` apart, or 0 for grey. The range runs from
// black to white, and NaN is black.
Image<Rgb> float_picture(const float* values, std::size_t channel_step, Size size, ValueRange range);

}  // namespace phaselens
