#pragma once

#include "core/inference/network_host.h"
#include "core/ops/sparse/task/mask_source.h"

namespace phaselens {

// Marks a detector's boxes, or whatever a segmentation network puts in another class than 0.
std::unique_ptr<MaskSource> network_mask(const std::string& path, Size size, const Pooling& pooling,
                                         const NetworkHost& host);

}  // namespace phaselens
