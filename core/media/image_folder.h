#pragma once

#include "core/media/clip.h"
#include "core/media/folder_listing.h"

namespace phaselens {

// The folder's images, in natural order. For a depth recording's folder, the pictures that have depth.
std::shared_ptr<const Clip> open_image_folder(const std::string& path, GreyRange wanted = {});

}  // namespace phaselens
