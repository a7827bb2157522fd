#pragma once

#include "core/pipeline/method_registry.h"

namespace phaselens {

void add_opencv_tracker(MethodRegistry& methods);

}  // namespace phaselens
