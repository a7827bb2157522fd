#pragma once

#include "core/ops/preprocess/compute/preprocessor.h"
#include "cuda/runtime/device_frames.h"

namespace phaselens {

std::unique_ptr<Preprocessor> make_device_preprocessor(const PreprocessJob& job, TimedDevice& device,
                                                       const DeviceFrames& frames);

}  // namespace phaselens
