#pragma once

#include "core/pipeline/backend.h"

namespace phaselens {

DeviceInfo cpu_device_info();

std::unique_ptr<Backend> make_cpu_backend(const MethodRegistry& methods);

}  // namespace phaselens
