#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <string>

#include "core/base/image.h"

namespace phaselens {

// The stored values that are shown as black and as white, through a whole clip.
struct GreyRange {
  double black = 0;
  double white = 0;

  bool operator==(const GreyRange&) const = default;
};

// "96 to 4010 as black to white".
std::string describe_range(const GreyRange& range);

// A picture with more than 8 bits, as it is stored.
struct DeepPicture {
  std::vector<Image<float>> channels;  // grey, or red, green and blue
  double full_scale = 1;               // white, for data that fills its type
};

// Looks at a few frames spread over the clip; `read` gives nothing for one that is not deep. A white of 0 in
// `wanted` is left to the data, and then so is a black of 0. Nothing where the data fills its type.
std::optional<GreyRange> choose_range(int frames, const std::function<std::optional<DeepPicture>(int)>& read,
                                      GreyRange wanted);

void apply_range(const Image<float>& values, GreyRange range, ImageView<std::uint8_t> levels);

}  // namespace phaselens
