#pragma once

#include <array>

#include "core/base/frame.h"

namespace phaselens {

// RGB pixels, with room for the planes that are made from them.
struct RgbFrameStorage {
  explicit RgbFrameStorage(Image<Rgb> pixels);

  Image<Rgb> rgb;
  std::array<Image<std::uint8_t>, 3> planes;
};

// A frame that owns the given pixels, and full-range BT.601 planes made from them.
Frame rgb_frame(Image<Rgb> pixels);
Frame rgb_frame(const std::shared_ptr<RgbFrameStorage>& storage);

}  // namespace phaselens
