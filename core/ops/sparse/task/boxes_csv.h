#pragma once

#include <map>

#include "core/base/frame_source.h"
#include "core/ops/sparse/compute/block_grid.h"

namespace phaselens {

struct FrameBoxes {
  // Without a frame column, all boxes are under frame 0 and stand for every frame.
  bool has_frames = false;
  std::multimap<int, PixelRect> by_frame = {};  // each pixel that a box touches
  std::vector<std::string> warnings = {};
};

// Columns: frame, x, y, and either width and height or right and bottom. Throws Error, naming file and line.
FrameBoxes read_boxes_csv(const std::string& path, const ClipInfo& input);

}  // namespace phaselens
