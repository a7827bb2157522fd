#pragma once

#include "app/selftest/device_subject.h"
#include "core/selftest/kernel_times.h"

namespace phaselens {

// Copy bandwidth each way and within the device, and what a launch costs.
DeviceLimits measure_link(DeviceSubject& device, Checklist& checklist);

}  // namespace phaselens
