#pragma once

#include "core/base/surface.h"

namespace phaselens {

// Numbered as the kernel that writes them takes it.
enum class PicturePlanes : std::uint8_t { luma, yuv, rgb };

// The Surface::unpack of a picture that a stage has made in RGB, and so can also give without rounding.
struct StagePicture {
  // Null for any other frame.
  static const StagePicture* of(const Frame& frame) {
    return frame.surface ? frame.surface->unpack.target<StagePicture>() : nullptr;
  }

  void operator()(void* planes, bool with_color) const {
    write(planes, with_color ? PicturePlanes::yuv : PicturePlanes::luma);
  }

  // Launches what writes packed planes to that device memory.
  std::function<void(void* planes, PicturePlanes which)> write;
};

}  // namespace phaselens
