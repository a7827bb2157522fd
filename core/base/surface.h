#pragma once

#include <functional>

#include "core/base/frame.h"
#include "core/base/surface_layout.h"

namespace phaselens {

// A picture that a hardware decoder has left on the device.
struct Surface {
  void* luma = nullptr;
  void* chroma = nullptr;
  portable::SurfaceLayout layout{};
  // The same frame with its pixels on the host.
  std::function<Frame()> download;
};

// What NVDEC needs in order to decode into a device's own memory.
struct NvdecTarget {
  void* cuda_context = nullptr;
  // Blocks the calling thread until the decoder's work has arrived, which stream events cannot see.
  std::function<void()> wait;
};

}  // namespace phaselens
