#include "tests/support/watched_device.h"

#include "app/operators.h"
#include "core/base/device_error.h"
#include "cuda/machine_devices.h"
#include "cuda/runtime/forwarding_device.h"

namespace phaselens::test {
namespace {

class WatchedDevice final : public ForwardingDevice {
 public:
  explicit WatchedDevice(DeviceWatch& watch)
      : ForwardingDevice(open_device(choose_device("opencl", machine_devices().list()))), watch_(watch) {}

  DeviceMemory allocate(std::size_t bytes) override {
    if (bytes > watch_.largest_buffer) throw DeviceError("injected: out of device memory");
    count_allocation();
    return ForwardingDevice::allocate(bytes);
  }
  void* allocate_pinned(std::size_t bytes) override {
    count_allocation();
    return ForwardingDevice::allocate_pinned(bytes);
  }
  void release(DeviceMemory memory) noexcept override {
    --watch_.live_buffers;
    ForwardingDevice::release(memory);
  }
  void release_pinned(void* memory) noexcept override {
    --watch_.live_buffers;
    ForwardingDevice::release_pinned(memory);
  }

  KernelHandle load(const KernelModule& module, std::string_view name) override {
    ++watch_.loads;
    return ForwardingDevice::load(module, name);
  }

  DeviceEvent upload(Stream stream, DeviceMemory to, const void* from, std::size_t bytes) override {
    fail_if_due();
    return ForwardingDevice::upload(stream, to, from, bytes);
  }
  DeviceEvent download(Stream stream, void* to, DeviceMemory from, std::size_t bytes) override {
    fail_if_due();
    return ForwardingDevice::download(stream, to, from, bytes);
  }
  DeviceEvent launch(Stream stream, KernelHandle kernel, Grid grid,
                     std::span<const KernelArgument> arguments) override {
    fail_if_due();
    return ForwardingDevice::launch(stream, kernel, grid, arguments);
  }

 private:
  void fail_if_due() {
    if (watch_.calls_until_failure < 0) return;
    if (watch_.calls_until_failure-- == 0) throw DeviceError("injected device failure");
  }

  void count_allocation() {
    fail_if_due();
    ++watch_.allocations;
    ++watch_.live_buffers;
  }

  DeviceWatch& watch_;
};

}  // namespace

std::unique_ptr<Device> watched_opencl_device(DeviceWatch& watch) {
  return std::make_unique<WatchedDevice>(watch);
}

}  // namespace phaselens::test
