#pragma once

#include <functional>

#include "cuda/runtime/device.h"

namespace phaselens {

// Well past the size of any cache.
inline constexpr std::size_t kMemoryRateBytes = 128 << 20;

// Waits for an operation on the compute stream, and gives its milliseconds by the device's events.
double finish_timed(Device& device, DeviceEvent event);

// In bytes a second. The best of several, since nothing makes a copy faster than the hardware.
double best_rate(Device& device, std::size_t bytes, const std::function<DeviceEvent()>& start);

// Of a kernel that copies kMemoryRateBytes, reads and writes together.
double copy_kernel_rate(Device& device, DeviceMemory from, DeviceMemory to);

// The same, in buffers of its own. 0 if the device has no room for them.
double measure_memory_rate(Device& device);

}  // namespace phaselens
