#pragma once

#include "core/pipeline/method_registry.h"

namespace phaselens {

void add_device_depth_methods(MethodRegistry& methods);

}  // namespace phaselens
