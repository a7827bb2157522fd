#pragma once

#include "core/base/frame_source.h"
#include "core/ops/depth/compute/depth_metrics.h"

namespace phaselens {

// What clip_json gives, and the depth's scale and range.
std::string depth_json(const ClipInfo& clip, double scale, const DepthRange& range,
                       std::size_t marked_missing);

}  // namespace phaselens
