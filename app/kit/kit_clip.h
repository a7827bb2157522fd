#pragma once

#include <span>
#include <string>

#include "core/formats/npy.h"

namespace phaselens {

// A few frames of the sample scene, in files that need no library to read, and that PhaseLens opens too.
struct KitClip {
  // The small one is for slow checkers.
  KitClip(const std::string& folder, bool is_small);

  bool small;
  std::string video;
  std::string sparse_depth;  // [N, H, W] in metres
};

// Renders it. Throws Error.
void write_kit_clip(const KitClip& clip);

void write_npy(const std::string& path, const Shape& shape, std::span<const float> values);

}  // namespace phaselens
