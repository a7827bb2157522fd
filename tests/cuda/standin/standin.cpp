#include "tests/cuda/standin/standin.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "cuda/runtime/forwarding_device.h"
#include "tests/cuda/standin/kernel.h"

namespace phaselens {

// The two functions of cuda_device.cpp, as it is compiled against the stand-in.
std::vector<DeviceInfo> list_standin_devices();
std::unique_ptr<Device> open_standin_device(const DeviceInfo& info, int index);

// The product's own, and what the linker's --wrap calls instead of them.
std::vector<DeviceInfo> list_cards() asm("__real_" LIST_CUDA_DEVICES_SYMBOL);
std::unique_ptr<Device> open_card(const DeviceInfo& info, int index) asm("__real_" OPEN_CUDA_DEVICE_SYMBOL);
std::vector<DeviceInfo> list_either() asm("__wrap_" LIST_CUDA_DEVICES_SYMBOL);
std::unique_ptr<Device> open_either(const DeviceInfo& info, int index) asm("__wrap_" OPEN_CUDA_DEVICE_SYMBOL);

namespace standin {
namespace {

// Gives the CUDA device each kernel as it was compiled for the host.
class StandInDevice final : public ForwardingDevice {
 public:
  using ForwardingDevice::ForwardingDevice;

  KernelHandle load(const KernelModule& module, std::string_view name) override {
    std::vector<KernelEntry> entries;
    for (const HostModule& built : host_modules()) {
      if (built.name != module.name) continue;
      for (const HostKernel& kernel : built.kernels) entries.push_back({kernel.name, &kernel});
    }
    KernelModule on_host = module;
    on_host.kernels = entries;
    return ForwardingDevice::load(on_host, name);
  }

  // CUDA is not told the arguments' sizes, and would misread them in silence.
  DeviceEvent launch(Stream stream, KernelHandle handle, Grid grid,
                     std::span<const KernelArgument> arguments) override {
    const auto& kernel = *static_cast<const HostKernel*>(handle.handle);
    if (!std::ranges::equal(arguments, kernel.parameters, {}, &KernelArgument::size, &KernelParameter::size))
      throw Error(
          fmt::format("The arguments of {} differ from its parameters in number or size.", kernel.name));
    return ForwardingDevice::launch(stream, handle, grid, arguments);
  }
};

}  // namespace

bool& is_in_place_of_cuda() {
  static bool is_in_place = false;
  return is_in_place;
}

InPlaceOfCuda::InPlaceOfCuda(Schedule schedule)
    : earlier_schedule_(std::exchange(current_schedule(), schedule)),
      was_in_place_(std::exchange(is_in_place_of_cuda(), true)) {}

InPlaceOfCuda::~InPlaceOfCuda() {
  current_schedule() = earlier_schedule_;
  is_in_place_of_cuda() = was_in_place_;
}

}  // namespace standin

std::vector<DeviceInfo> list_either() {
  if (!standin::is_in_place_of_cuda()) return list_cards();
  std::vector<DeviceInfo> devices = list_standin_devices();
  for (DeviceInfo& device : devices) {
    device.name += " (" + standin::current_schedule().name() + ')';
    device.is_gpu = false;
  }
  return devices;
}

std::unique_ptr<Device> open_either(const DeviceInfo& info, int index) {
  if (!standin::is_in_place_of_cuda()) return open_card(info, index);
  return std::make_unique<standin::StandInDevice>(open_standin_device(info, index));
}

}  // namespace phaselens
