#pragma once

// The library is opened when it is first needed, so that no other command waits for it or fails without it.
#define ORT_API_MANUAL_INIT
#include <onnxruntime_cxx_api.h>

#include <filesystem>

namespace phaselens {

// The paths in a folder whose names start so, in reverse order. None if there is no such folder.
std::vector<std::string> list_folder(const std::filesystem::path& folder, std::string_view prefix = {});

// Where a GPU build from pip is looked for.
std::filesystem::path gpu_build_folder();
// The environment variable that puts another library before that one; empty if none is set.
std::string_view onnx_runtime_variable();

// These only after require_onnx_runtime.
const Ort::Env& onnx_environment();
std::string onnx_runtime_version();
std::filesystem::path onnx_runtime_path();
// Why a library that comes before that one could not be used; empty if it was the first.
std::string onnx_runtime_passed_over();
// The last error that ONNX Runtime has logged on this thread since the call before, if any.
std::string take_logged_error();

}  // namespace phaselens
