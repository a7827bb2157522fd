#pragma once

#include "core/pipeline/method_registry.h"

namespace phaselens {

void add_device_preprocess_methods(MethodRegistry& methods);

}  // namespace phaselens
