#pragma once

#include <functional>

#include "core/base/tracks.h"

namespace phaselens {

// The size of a pixel in the scene.
struct LengthScale {
  double per_x = 1;
  double per_y = 1;
  std::string unit = "px";

  // From two places that are `length` apart. They must differ.
  static LengthScale from_known(const Anchor& from, const Anchor& to, double pixel_aspect, double length,
                                std::string unit);

  double between(const TrackSample& from, const TrackSample& to) const;

  bool operator==(const LengthScale&) const = default;
};

// Counts only steps from one frame to the next with the point visible on both.
struct Travel {
  double length = 0;
  double seconds = 0;
  int steps = 0;

  std::optional<double> speed() const { return seconds > 0 ? std::optional(length / seconds) : std::nullopt; }
};

// Measures tracks in the scale's unit and in seconds. Hidden samples are never measured.
struct TrackGauge {
  LengthScale scale;
  // When a frame is shown. Empty if that is not known, and then there are no speeds.
  std::function<double(int frame)> seconds_at;

  Travel travel(const Track& track, FrameRange frames) const;
  // From the frame before to the frame after, or from this one where a neighbour is hidden.
  std::optional<double> speed(const Track& track, int frame) const;
  std::optional<double> distance(const Track& one, const Track& other, int frame) const;
};

// Four significant digits, and never an exponent: "0.05120", "1234", "98765".
std::string format_measure(double value);

// Null where the point is hidden or unknown.
const TrackSample* visible_at(const Track& track, int frame);

}  // namespace phaselens
