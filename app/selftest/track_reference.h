#pragma once

#include "core/base/frame.h"
#include "core/ops/track/compute/point_tracker.h"

namespace phaselens {

// Plain loops that say what the tuned code and the kernels must compute.

Image<std::uint8_t> reference_half(const Plane& picture);

// One step of the fast method, for a point that was visible.
TrackSample reference_fast_step(const Frame& from, const Frame& to, float x, float y);

}  // namespace phaselens
