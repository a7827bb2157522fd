#include "app/selftest/selftest.h"

#include <fmt/core.h>

#include "app/operator_list.h"
#include "app/selftest/kernel_checks.h"
#include "app/selftest/link_measurements.h"
#include "app/selftest/runtime_checks.h"
#include "cuda/machine_devices.h"
#include "cuda/runtime/probe_module.h"

namespace phaselens {
namespace {

std::vector<std::string_view> operator_kernels() {
  std::vector<std::string_view> names;
  for (const KernelModule* module : all_kernel_modules()) {
    if (module == &probe_module()) continue;
    for (const KernelEntry& kernel : module->kernels) names.push_back(kernel.name);
  }
  return names;
}

}  // namespace

bool run_selftest(const SelfTestOptions& options) {
  const MethodRegistry methods = compute_methods();
  std::vector<DeviceInfo> devices = MachineDevices(methods).list();
  if (!options.device.empty()) devices = {choose_device(options.device, devices)};

  int passed = 0;
  int failed = 0;
  for (const DeviceInfo& device : devices) {
    if (!device.available) {
      fmt::print("{}: not tested: {}\n\n", device.id, device.reason);
      continue;
    }
    fmt::print("{}: {}\n", device.id, device.name);
    DeviceSubject subject(device, methods);
    Checklist checklist(subject);
    if (device.has_queues()) check_runtime(subject, options.small, checklist);
    if (device.has_queues() && !options.small) measure_link(subject, checklist);
    if (device.has_queues()) check_inner_kernels(subject, options.small, checklist);
    for (const auto check : operator_column(&OperatorEntry::check)) {
      if (check != nullptr) check(subject, options.small, checklist);
    }
    if (device.has_queues()) checklist.check_coverage(operator_kernels());
    fmt::print("\n");
    passed += checklist.passed();
    failed += checklist.failed();
  }
  fmt::print("Self-test: {} ok, {} wrong\n", passed, failed);
  return failed == 0;
}

}  // namespace phaselens
