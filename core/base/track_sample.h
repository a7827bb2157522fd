#pragma once

namespace phaselens {

// Where a point is on one frame. (0.5, 0.5) is the first pixel's centre. Device kernels share the layout.
struct TrackSample {
  float x = 0;
  float y = 0;
  float confidence = 0;
  int visible = 0;

  bool operator==(const TrackSample&) const = default;
};

}  // namespace phaselens
