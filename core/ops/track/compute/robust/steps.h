#pragma once

#include "core/ops/track/compute/pyramid.h"
#include "core/ops/track/compute/robust/state.h"

// The robust tracker's work on the CPU; cuda/track/track_robust.cu has the same as kernels.

namespace phaselens {

// Follows one support point from `previous` to `current`. `earlier` is the step before, or null.
void follow_support(const Pyramid& previous, const Pyramid& current, const portable::Layout& layout,
                    const portable::Supports* earlier, int index, portable::Supports& supports);

void fit_layers(const portable::Layout& layout, portable::Supports& supports);

// Starts a point at `seed` if there is one, and otherwise moves it on to `current`.
portable::Sample track_robust_point(const Pyramid& previous, const Pyramid& current,
                                    const portable::Layout& layout, const portable::Supports& supports,
                                    const portable::Point* seed, portable::PointState& point);

}  // namespace phaselens
