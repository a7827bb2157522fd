#pragma once

#include "core/pipeline/backend.h"
#include "cuda/runtime/device.h"

namespace phaselens {

// Runs the operators' kernels on a CUDA or OpenCL device.
std::unique_ptr<Backend> make_device_backend(std::unique_ptr<Device> device, const MethodRegistry& methods);

}  // namespace phaselens
