#pragma once

#include "core/pipeline/backend.h"
#include "cuda/runtime/device.h"

namespace phaselens {

// The CPU, and whatever CUDA and OpenCL offer.
class MachineDevices final : public DeviceCatalog {
 public:
  // The registry must outlive it, and the backends that it opens.
  explicit MachineDevices(const MethodRegistry& methods) : methods_(methods) {}

  const MethodRegistry& methods() const override { return methods_; }
  std::vector<DeviceInfo> list() const override;
  std::unique_ptr<Backend> open(std::string_view name) const override;

 private:
  const MethodRegistry& methods_;
};

// The bare device behind an available CUDA or OpenCL entry.
std::unique_ptr<Device> open_device(const DeviceInfo& info);

}  // namespace phaselens
