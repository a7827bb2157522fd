#pragma once

#include "app/selftest/device_subject.h"

namespace phaselens {

// Copy bandwidth each way and within the device, and what a launch costs.
void measure_link(DeviceSubject& device, Checklist& checklist);

}  // namespace phaselens
