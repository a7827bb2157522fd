#pragma once

#include <vector>

namespace phaselens {

// An object's box, by its edges in pixels.
struct Detection {
  int class_index = 0;
  float score = 0;
  float left = 0;
  float top = 0;
  float right = 0;
  float bottom = 0;
};

// Greedy non-maximum suppression within each class. A box goes if its intersection over union with a better
// one is above `overlap`. They must come best first.
std::vector<Detection> suppress_overlaps(const std::vector<Detection>& boxes, float overlap);

}  // namespace phaselens
