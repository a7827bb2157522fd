#include "core/pipeline/backend.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/profile/attribution.h"

namespace phaselens {
namespace {

std::string_view family_of(std::string_view name) { return name.substr(0, name.find(':')); }

DeviceInfo best_device(const std::vector<DeviceInfo>& devices) {
  for (const std::string_view family : {"cuda", "opencl"}) {
    for (const DeviceInfo& device : devices) {
      if (device.available && device.is_gpu && family_of(device.id) == family) return device;
    }
  }
  return choose_device("cpu", devices);
}

}  // namespace

NvdecTarget Backend::nvdec_target() {
  throw Error(fmt::format(
      "NVDEC cannot be used: it decodes into a cuda device's memory, and this run is on {}. Choose a "
      "cuda device, or the cpu decoder.",
      info().id));
}

bool is_device_name(std::string_view name) {
  if (name == "auto" || name == "cpu") return true;
  const std::string_view family = family_of(name);
  if (family != "cuda" && family != "opencl") return false;
  if (family == name) return true;
  const std::string_view number = name.substr(family.size() + 1);
  return !number.empty() && number.find_first_not_of("0123456789") == std::string_view::npos;
}

DeviceInfo choose_device(std::string_view name, const std::vector<DeviceInfo>& devices) {
  if (name == "auto") return best_device(devices);
  const DeviceInfo* unavailable = nullptr;
  for (const DeviceInfo& device : devices) {
    if (device.id != name && family_of(device.id) != name && device.id != family_of(name)) continue;
    if (device.available) return device;
    if (unavailable == nullptr) unavailable = &device;
  }
  throw Error(fmt::format("Device {} is not available: {}. Choose another; 'phaselens devices' lists them.",
                          name, unavailable != nullptr ? unavailable->reason : "there is no such device"));
}

std::unique_ptr<Backend> open_timed(const DeviceCatalog& catalog, std::string_view name, Recorder& recorder) {
  ScopedSpan span(recorder, {Phase::setup, "device", "open device"});
  std::unique_ptr<Backend> backend = catalog.open(name);
  if (name == "auto" && !backend->info().has_queues()) span.rename(kFruitlessSearch);
  return backend;
}

}  // namespace phaselens
