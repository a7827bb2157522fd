#pragma once

#include <span>

#include "core/pipeline/stage.h"

namespace phaselens {

// A forward pass, then a backward one, each only if some stage needs it.
std::vector<Pass> plan_passes(std::span<Stage* const> stages, FrameRange at_least = {});

int count_steps(std::span<const Pass> passes);

}  // namespace phaselens
