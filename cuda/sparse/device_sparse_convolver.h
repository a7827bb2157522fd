#pragma once

#include "core/ops/sparse/compute/sparse_convolver.h"
#include "cuda/runtime/device_frames.h"

namespace phaselens {

std::unique_ptr<SparseConvolver> make_device_sparse_convolver(const SparseJob& job, TimedDevice& device,
                                                              const DeviceFrames& frames);

}  // namespace phaselens
