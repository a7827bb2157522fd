#pragma once

// Ort:: calls in the stub go to the real CPU build.
#define ORT_API_MANUAL_INIT
#include <onnxruntime_cxx_api.h>

#include "tests/cuda/standin/include/cuda_runtime_api.h"

namespace phaselens::standin {

struct Binding {
  struct Input {
    std::string name;
    ONNXTensorElementDataType type{};
    std::vector<std::int64_t> shape;
    const void* on_device = nullptr;
    // A copy, or for one on the device as many zeros.
    std::vector<std::byte> on_host;
  };

  std::vector<Input> inputs;
  std::vector<std::string> output_names;
  std::vector<Ort::Value> outputs;
};

const OrtMemoryInfo* device_memory();
// The real provider reads sizes on the host. This one goes by the input's name.
const OrtMemoryInfo* memory_for_input(std::string_view name);

// These throw std::exception where the real provider would copy or wait behind the caller's back, or misread.
void bind_input(Binding& binding, const char* name, Ort::ConstValue value);
void bind_output(Binding& binding, const char* name, Ort::ConstMemoryInfo memory);
// The outputs are allocated at once, and filled when the stand-in's stream gets that far.
void launch(OrtSession* session, const OrtRunOptions* options, cudaStream_t stream, Binding& binding);

void check(cudaError_t status);

}  // namespace phaselens::standin
