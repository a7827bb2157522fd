#include "app/operators.h"

#include "app/operator_list.h"
#include "cuda/machine_devices.h"

namespace phaselens {

const Registry& built_in_operators() {
  static const Registry registry = [] {
    Registry made(compute_methods());
    for (const OperatorEntry& entry : kOperators) made.add(entry.describe());
    return made;
  }();
  return registry;
}

const DeviceCatalog& machine_devices() {
  static const MachineDevices devices(built_in_operators().methods());
  return devices;
}

}  // namespace phaselens
