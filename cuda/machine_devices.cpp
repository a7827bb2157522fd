#include "cuda/machine_devices.h"

#include <algorithm>

#include "core/pipeline/cpu_backend.h"
#include "cuda/device_backend.h"
#include "cuda/runtime/cuda_device.h"
#include "cuda/runtime/opencl_device.h"

namespace phaselens {
namespace {

// Waking a driver can take a second, so only those that the name may mean are asked.
std::vector<DeviceInfo> candidates_for(std::string_view name) {
  std::vector<DeviceInfo> devices{cpu_device_info()};
  const auto add = [&](const std::vector<DeviceInfo>& more) {
    std::ranges::copy(more, std::back_inserter(devices));
  };
  if (name == "auto" || name.starts_with("cuda")) add(list_cuda_devices());
  const bool has_gpu =
      std::ranges::any_of(devices, [](const DeviceInfo& d) { return d.available && d.is_gpu; });
  if ((name == "auto" && !has_gpu) || name.starts_with("opencl")) add(list_opencl_devices());
  return devices;
}

}  // namespace

std::vector<DeviceInfo> MachineDevices::list() const {
  std::vector<DeviceInfo> devices = candidates_for("cuda");
  std::ranges::copy(list_opencl_devices(), std::back_inserter(devices));
  return devices;
}

std::unique_ptr<Backend> MachineDevices::open(std::string_view name) const {
  const DeviceInfo info = choose_device(name, candidates_for(name));
  return info.has_queues() ? make_device_backend(open_device(info), methods_) : make_cpu_backend(methods_);
}

std::unique_ptr<Device> open_device(const DeviceInfo& info) {
  return info.id.starts_with("cuda") ? open_cuda_device(info, info.index())
                                     : open_opencl_device(info, info.index());
}

}  // namespace phaselens
