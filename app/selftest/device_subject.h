#pragma once

#include "core/selftest/checklist.h"
#include "cuda/runtime/device.h"

namespace phaselens {

// One of this machine's devices, under test.
class DeviceSubject final : public Subject {
 public:
  DeviceSubject(DeviceInfo info, const MethodRegistry& methods) : info_(std::move(info)), methods_(methods) {}

  std::unique_ptr<Device> open_device();

  const DeviceInfo& info() const override { return info_; }
  std::unique_ptr<Backend> open_backend() override;
  std::unique_ptr<Backend> open_cpu_backend() override;
  std::set<std::string> take_kernels_run() override;

 private:
  DeviceInfo info_;
  const MethodRegistry& methods_;
  std::set<std::string> kernels_run_;
};

}  // namespace phaselens
