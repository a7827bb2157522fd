#pragma once

#include "core/run/operator.h"

namespace phaselens {

// Sparse, with the mask's cost as parts of its own, against dense, on the clip's frames from this one on.
Plot study_versus_dense(const StudyContext& context);

// Speed-up against the mask's sparsity for several block sizes, on this frame.
Plot study_sweep(const StudyContext& context);

// The least x from which the curve stays at 1 or above, between its points; nothing if it ends below.
std::optional<double> break_even(const Curve& curve);

}  // namespace phaselens
