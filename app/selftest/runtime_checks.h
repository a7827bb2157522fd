#pragma once

#include "app/selftest/device_subject.h"

namespace phaselens {

// Copies, stream order and event timing on a CUDA or OpenCL device.
void check_runtime(DeviceSubject& device, bool small, Checklist& checklist);

}  // namespace phaselens
