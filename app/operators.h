#pragma once

#include "core/run/registry.h"

namespace phaselens {

const Registry& built_in_operators();

// This machine's devices, with the built-in operators' methods.
const DeviceCatalog& machine_devices();

}  // namespace phaselens
