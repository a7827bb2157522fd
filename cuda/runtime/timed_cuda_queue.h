#pragma once

#include "core/pipeline/cuda_queue.h"
#include "cuda/runtime/timed_device.h"

namespace phaselens {

// The device must outlive it.
std::unique_ptr<CudaQueue> make_timed_cuda_queue(TimedDevice& device, void* cuda_stream);

}  // namespace phaselens
