#pragma once

#include "app/selftest/device_subject.h"

namespace phaselens {

// Kernels whose results stay on a CUDA or OpenCL device, so that no operator's check can see them.
void check_inner_kernels(DeviceSubject& device, bool small, Checklist& checklist);

}  // namespace phaselens
