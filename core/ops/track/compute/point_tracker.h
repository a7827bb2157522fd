#pragma once

#include <span>

#include "core/base/frame.h"
#include "core/base/track_sample.h"
#include "core/ops/track/compute/track_settings.h"

namespace phaselens {

class FeatureMap;

// A point to follow during a pass, from the pass's step `first_step` on. Device kernels share the layout.
struct TrackSeed {
  float x = 0;
  float y = 0;
  int first_step = 0;
};

// Follows points through a pass: consecutive frames, forwards or backwards. A point's samples depend only
// on its seed and on the frames from its first step on, never on other seeds or on earlier frames.
class PointTracker {
 public:
  static constexpr std::string_view kOperator = "track";
  using Job = TrackSettings;

  virtual ~PointTracker() = default;

  // Seeds are sorted by first_step. All allocation and compiling happens here.
  virtual void begin_pass(Size picture, std::span<const TrackSeed> seeds) = 0;

  // The `features` method needs this before each launch, and reads the map until that returns.
  virtual void use_features(const FeatureMap& /*map*/) {}

  // Starts work on the pass's next frame for the first `started` seeds: those whose first_step <= step.
  // On its first step a point is visible, with confidence 1, exactly at its seed.
  virtual void launch(const Frame& frame, int step, int started) = 0;

  // One sample per started seed, of the step that the backend finished last.
  virtual std::span<const TrackSample> samples() const = 0;

  // Whether the chroma planes must reach the device too.
  virtual bool uses_color() const = 0;
};

}  // namespace phaselens
