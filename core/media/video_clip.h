#pragma once

#include "core/media/clip.h"

namespace phaselens {

// A video file, or a single image as a clip of one frame.
std::shared_ptr<const Clip> open_video_clip(const std::string& path, const OpenOptions& options);

struct VideoTracks {
  bool has_picture = false;
  bool has_depth = false;  // which is any grey with more than 8 bits
};

// Neither for a still image, or a file that FFmpeg does not read.
VideoTracks list_video_tracks(const std::string& path);

}  // namespace phaselens
