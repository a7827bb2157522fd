#pragma once

#include "core/pipeline/backend.h"

namespace phaselens {

// This machine's devices, with every built-in method.
const DeviceCatalog& machine_devices();

}  // namespace phaselens
