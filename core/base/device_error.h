#pragma once

#include "core/base/error.h"

namespace phaselens {

// A call to CUDA or OpenCL has failed, so the device should be opened afresh.
class DeviceError : public Error {
 public:
  using Error::Error;
};

}  // namespace phaselens
