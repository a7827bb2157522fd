#pragma once

#include "core/pipeline/method_registry.h"

namespace phaselens {

void add_device_filter_methods(MethodRegistry& methods);

}  // namespace phaselens
