#include <gtest/gtest.h>

#include "app/operators.h"
#include "cuda/device_backend.h"
#include "cuda/runtime/forwarding_device.h"
#include "tests/support/watched_device.h"

namespace phaselens::test {
namespace {

class CalledAGpu final : public ForwardingDevice {
 public:
  explicit CalledAGpu(DeviceWatch& watch) : ForwardingDevice(watched_opencl_device(watch)) {}

  const DeviceInfo& info() const override { return info_; }

 private:
  DeviceInfo info_{"opencl:0", "called a GPU", true};
};

TEST(MemoryRate, IsMeasuredOnceOnAGpuAndLeavesNothingAllocated) {
  DeviceWatch watch;
  const auto gpu = make_device_backend(std::make_unique<CalledAGpu>(watch), machine_devices().methods());
  const double rate = gpu->memory_rate();
  EXPECT_GT(rate, 0);
  EXPECT_EQ(gpu->memory_rate(), rate);
  EXPECT_EQ(watch.allocations, 2);
  EXPECT_EQ(watch.live_buffers, 0);
}

TEST(MemoryRate, IsUnknownWhereThereIsNoRoomToMeasureIt) {
  DeviceWatch watch;
  watch.largest_buffer = 1 << 20;
  EXPECT_EQ(
      make_device_backend(std::make_unique<CalledAGpu>(watch), machine_devices().methods())->memory_rate(),
      0);
}

}  // namespace
}  // namespace phaselens::test
