#pragma once

#include "core/ops/filter/compute/picture_filter.h"
#include "cuda/runtime/device_frames.h"

namespace phaselens {

std::unique_ptr<PictureFilter> make_device_filter(const FilterJob& job, TimedDevice& device,
                                                  const DeviceFrames& frames);

}  // namespace phaselens
