#pragma once

#include <functional>

#include "core/base/frame.h"
#include "core/base/surface_layout.h"

namespace phaselens {

// A picture that a hardware decoder, or an earlier stage, has left on the device.
struct Surface {
  void* luma = nullptr;
  void* chroma = nullptr;
  portable::SurfaceLayout layout{};
  // The same frame with its pixels on the host.
  std::function<Frame()> download;
  // For a stage's picture, in place of the layout: launches what writes it as packed planes to that device
  // memory.
  std::function<void(void* planes, bool with_color)> unpack = {};
};

// What NVDEC needs in order to decode into a device's own memory.
struct NvdecTarget {
  void* cuda_context = nullptr;
  // Blocks the calling thread until the decoder's work has arrived, which stream events cannot see.
  std::function<void()> wait;
};

}  // namespace phaselens
