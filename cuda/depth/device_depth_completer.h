#pragma once

#include "core/ops/depth/compute/depth_completer.h"
#include "cuda/runtime/device_frames.h"

namespace phaselens {

std::unique_ptr<DepthCompleter> make_device_depth_completer(const DepthJob& job, TimedDevice& device,
                                                            const DeviceFrames& frames);

}  // namespace phaselens
