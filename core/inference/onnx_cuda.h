#pragma once

#include "core/inference/onnx_api.h"
#include "core/inference/session.h"

namespace phaselens {

// Throws Error if there is no CUDA provider to be had, with the cause and what to install.
void add_cuda_provider(ort::SessionOptions* settings, const SessionOptions& options);

// For each of the signature's ports, whether its tensor is in device memory.
struct PortPlaces {
  std::vector<bool> inputs;
  std::vector<bool> outputs;
};

// Of a session with that provider. A tensor that is bound elsewhere is copied outside the stream.
PortPlaces find_port_places(const ort::Session* session, const Signature& signature);

}  // namespace phaselens
