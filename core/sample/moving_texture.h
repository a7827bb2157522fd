#pragma once

#include <vector>

#include "core/base/frame.h"
#include "core/base/tracks.h"

namespace phaselens {

// A grey texture that slides by a known amount each frame: a tracking problem with an exact answer.
struct MovingTexture {
  Size size;
  float speed_x = 1.7F;  // pixels per frame
  float speed_y = -0.9F;
  unsigned seed = 1;

  Frame frame(int index) const;
  std::vector<Frame> frames(int count) const;

  // Where what is at `anchor` is on another frame.
  Anchor moved(const Anchor& anchor, int frame) const {
    return {frame, anchor.x + speed_x * (frame - anchor.frame), anchor.y + speed_y * (frame - anchor.frame)};
  }
};

// Queries on frame 0, scattered evenly but off the pixel grid, at least `margin` from the border.
std::vector<Query> scattered_queries(Size picture, int count, float margin);

}  // namespace phaselens
