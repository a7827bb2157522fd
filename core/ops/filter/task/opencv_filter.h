#pragma once

#include "core/pipeline/method_registry.h"

namespace phaselens {

void add_opencv_filter(MethodRegistry& methods);

}  // namespace phaselens
