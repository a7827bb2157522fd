#pragma once

// The library is opened when it is first needed, so that no other command waits for it or fails without it.

#include <filesystem>
#include <vector>

#include "core/inference/onnx_c_api.h"

namespace phaselens {

// The paths in a folder whose names start so, in reverse order. None if there is no such folder.
std::vector<std::string> list_folder(const std::filesystem::path& folder, std::string_view prefix = {});

// The environment variable that puts another library before those that were fetched; empty if none is set.
std::string_view onnx_runtime_variable();

// These only after require_onnx_runtime.
const ort::Env* onnx_environment();
std::string onnx_runtime_version();
int onnx_runtime_minor_version();
std::filesystem::path onnx_runtime_path();
// Why a library that comes before that one could not be used; empty if it was the first.
std::string onnx_runtime_passed_over();
// The last error that ONNX Runtime has logged on this thread since the call before, if any.
std::string take_logged_error();

}  // namespace phaselens
