#include "app/selftest/device_subject.h"

#include <algorithm>
#include <map>
#include <utility>

#include "core/pipeline/cpu_backend.h"
#include "cuda/device_backend.h"
#include "cuda/machine_devices.h"
#include "cuda/runtime/forwarding_device.h"

namespace phaselens {
namespace {

class NotingDevice final : public ForwardingDevice {
 public:
  NotingDevice(const DeviceInfo& info, std::set<std::string>& kernels_run)
      : ForwardingDevice(open_device(info)), kernels_run_(kernels_run) {}

  KernelHandle load(const KernelModule& module, std::string_view name) override {
    const KernelHandle kernel = ForwardingDevice::load(module, name);
    names_[kernel.handle] = name;
    return kernel;
  }

  // A launch that only warms a kernel has zeros, and every kernel's first argument is a buffer.
  DeviceEvent launch(Stream stream, KernelHandle kernel, Grid grid,
                     std::span<const KernelArgument> arguments) override {
    if (static_cast<const DeviceMemory*>(arguments.front().value)->handle != nullptr)
      kernels_run_.insert(names_.at(kernel.handle));
    return ForwardingDevice::launch(stream, kernel, grid, arguments);
  }

 private:
  std::set<std::string>& kernels_run_;
  std::map<const void*, std::string> names_;
};

}  // namespace

std::unique_ptr<Device> DeviceSubject::open_device() {
  return std::make_unique<NotingDevice>(info_, kernels_run_);
}

std::unique_ptr<Backend> DeviceSubject::open_backend() {
  return has_queues() ? make_device_backend(open_device(), methods_) : open_cpu_backend();
}

std::unique_ptr<Backend> DeviceSubject::open_cpu_backend() { return make_cpu_backend(methods_); }

std::set<std::string> DeviceSubject::take_kernels_run() { return std::exchange(kernels_run_, {}); }

}  // namespace phaselens
