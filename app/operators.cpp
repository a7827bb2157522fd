#include "app/operators.h"

#include "app/operator_list.h"
#include "cuda/machine_devices.h"

namespace phaselens {

const DeviceCatalog& machine_devices() {
  static const MethodRegistry methods = compute_methods();
  static const MachineDevices devices(methods);
  return devices;
}

}  // namespace phaselens
