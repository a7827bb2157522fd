#pragma once

#include <stdexcept>
#include <string>

#include "tests/cuda/standin/include/cuda_runtime_api.h"

namespace phaselens::standin {

// What a runtime call returns, and the words that cudaGetErrorString then gives for it.
struct Fault : std::runtime_error {
  Fault(cudaError_t code, const std::string& what) : std::runtime_error(what), status(code) {}

  cudaError_t status;
};

}  // namespace phaselens::standin
