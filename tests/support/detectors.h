#pragma once

// Detectors whose answers are constants.

namespace phaselens::test {

// Class 1 at 0.7870 over x from 0.1 to 0.4 and y from 0.25 to 0.75; class 0 at 0.9647 over the bottom right
// quarter; and a query that is "no object".
inline constexpr const char* kDetr =
    R"(detr (float[1, 3, H, W] pixel_values) => (float[1, 3, 3] logits, float[1, 3, 4] pred_boxes)
  <float[1, 3, 3] a = {0, 2, 0,  1, 0, 5,  4, 0, 0}, float[1, 3, 4] b = {0.25, 0.5, 0.3, 0.5,  0.5, 0.5, 1, 1,  0.75, 0.75, 0.5, 0.5}> {
  logits = Identity (a)
  pred_boxes = Identity (b)
})";

}  // namespace phaselens::test
