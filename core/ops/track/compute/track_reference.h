#pragma once

#include "core/base/frame.h"
#include "core/ops/track/compute/point_tracker.h"
#include "core/selftest/checklist.h"

namespace phaselens {

// Plain loops that say what the tuned code and the kernels must compute.

Image<std::uint8_t> reference_half(const Plane& picture);

// One step of the fast method, for a point that was visible.
TrackSample reference_fast_step(const Frame& from, const Frame& to, float x, float y);

// Compares levels 1 and up, which `built` gives one after another, with the reference.
Outcome check_pyramid_levels(const Frame& frame,
                             const std::function<const std::uint8_t*(std::size_t bytes)>& built);

}  // namespace phaselens
