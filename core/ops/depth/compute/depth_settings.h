#pragma once

#include "core/ops/depth/compute/depth_completer.h"
#include "core/pipeline/settings.h"

namespace phaselens {

const StageSpec& depth_spec();

// It reads both results back.
DepthJob depth_job(const Settings& settings);

}  // namespace phaselens
