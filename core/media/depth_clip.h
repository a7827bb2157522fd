#pragma once

#include "core/media/clip.h"

namespace phaselens {

// Stands in for the pictures of depth that has none: a depth file, a scan or a folder of either, in grey,
// with the far light and the missing black. Throws Error.
std::shared_ptr<const Clip> open_depth_clip(const std::string& path);

}  // namespace phaselens
