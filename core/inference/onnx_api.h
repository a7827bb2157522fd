#pragma once

// The library is opened when it is first needed, so that no other command waits for it or fails without it.
#define ORT_API_MANUAL_INIT
#include <onnxruntime_cxx_api.h>

namespace phaselens {

// Both only after require_onnx_runtime.
const Ort::Env& onnx_environment();
std::string onnx_runtime_version();

}  // namespace phaselens
