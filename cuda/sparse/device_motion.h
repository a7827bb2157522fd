#pragma once

#include "core/ops/sparse/compute/motion_finder.h"
#include "cuda/sparse/staged_buffer.h"

namespace phaselens {

// The motion mask on a device.
class DeviceMotion {
 public:
  DeviceMotion(const MotionPlan& plan, TimedDevice& device);

  void follow(const Frame& before);
  void forget() { has_before_ = false; }
  // `planes` are the frame's, on the device.
  void find(const Frame& frame, DeviceMemory planes, DeviceMemory mask);

 private:
  MotionPlan plan_;
  TimedDevice& device_;
  Kernel<DeviceMemory, DeviceMemory, MotionPlan, int, int, int> cells_;
  Kernel<DeviceMemory, DeviceMemory, DeviceMemory, MotionPlan> exposure_;
  Kernel<DeviceMemory, DeviceMemory, DeviceMemory, DeviceMemory, MotionPlan> changes_;
  Kernel<DeviceMemory, DeviceMemory, MotionPlan> fill_;
  Kernel<DeviceMemory, DeviceMemory, MotionPlan> paint_;
  std::array<StagedBuffer<std::int16_t>, 2> colors_;  // of the last frame, and of the one before
  bool has_before_ = false;
  Buffer exposure_change_;
  Buffer moved_;
  Buffer filled_;
};

}  // namespace phaselens
