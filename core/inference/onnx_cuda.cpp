#include "core/inference/onnx_cuda.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <regex>

#include "core/base/error.h"
#include "core/base/text.h"

namespace phaselens {
namespace {

// Each after those that it needs.
constexpr std::array kCudaLibraries{"cudart", "nvJitLink", "nvrtc", "cublasLt",
                                    "cublas", "curand",    "cufft", "cudnn"};

// pip puts NVIDIA's libraries in nvidia/NAME/lib, beside onnxruntime/capi, where the loader does not look.
// Once they are loaded, the provider finds them by name. One that fails is named when the provider needs it.
void load_companion_libraries() {
  const std::filesystem::path packages = onnx_runtime_path().parent_path().parent_path().parent_path();
  const std::vector<std::string> folders = list_folder(packages / "nvidia");
  for (const char* name : kCudaLibraries) {
    for (const std::string& folder : folders) {
      for (const std::string& path : list_folder(folder + "/lib", fmt::format("lib{}.so.", name)))
        dlopen(path.c_str(), RTLD_LAZY);
    }
  }
}

std::string advise_gpu_build() {
  return fmt::format(
      "To get the GPU build, with cuDNN 9 and CUDA 12's cudart, cuBLAS, cuFFT and cuRAND, {}run: pip "
      "install --upgrade --only-binary :all: --python-version 3.12 --target '{}' "
      "'onnxruntime-gpu[cuda,cudnn]==1.{}.*'",
      onnx_runtime_variable().empty() ? "" : fmt::format("unset {} and ", onnx_runtime_variable()),
      gpu_build_folder().string(), std::max(ORT_API_VERSION, 24));
}

// The exception says only that a library failed to load. The log has the loader's own words.
std::string explain_failure(const Ort::Exception& failure) {
  const std::string logged = take_logged_error();
  const std::string cause = logged.empty() ? failure.what() : logged;
  static const std::regex missing(R"(([^\s/]+): cannot open shared object file)");
  if (std::smatch found; std::regex_search(cause, found, missing))
    return fmt::format("{} is missing, which {} needs for it", found.str(1), onnx_runtime_path().string());
  return shorten(trim(cause), 600);
}

}  // namespace

void add_cuda_provider(Ort::SessionOptions& settings, const SessionOptions& options) {
  if (std::ranges::count(Ort::GetAvailableProviders(), "CUDAExecutionProvider") == 0) {
    const std::string passed_over = onnx_runtime_passed_over();
    throw Error(fmt::format("{} is a CPU-only build of ONNX Runtime{}. {}", onnx_runtime_path().string(),
                            passed_over.empty() ? "" : fmt::format(", taken because {}", passed_over),
                            advise_gpu_build()));
  }
  static std::once_flag companions;
  std::call_once(companions, load_companion_libraries);
  // Loading the provider writes to the environment's log, and fails if there is none yet.
  onnx_environment();
  take_logged_error();
  OrtCUDAProviderOptions cuda;
  cuda.device_id = *options.cuda_device;
  cuda.has_user_compute_stream = options.cuda_stream != nullptr ? 1 : 0;
  cuda.user_compute_stream = options.cuda_stream;
  try {
    settings.AppendExecutionProvider_CUDA(cuda);
  } catch (const Ort::Exception& failure) {
    throw Error(fmt::format("{}. {}", explain_failure(failure), advise_gpu_build()));
  }
}

#if ORT_API_VERSION >= 23
PortPlaces find_port_places(const Ort::Session& session, const Signature& signature) {
  const auto by_name = [](const std::vector<std::string>& names,
                          const std::vector<Ort::ConstMemoryInfo>& memories) {
    std::map<std::string, std::string> allocators;
    for (std::size_t i = 0; i < names.size(); ++i) allocators[names[i]] = memories[i].GetAllocatorName();
    return allocators;
  };
  auto inputs = by_name(session.GetInputNames(), session.GetMemoryInfoForInputs());
  auto outputs = by_name(session.GetOutputNames(), session.GetMemoryInfoForOutputs());
  PortPlaces places;
  for (const Port& port : signature.inputs) places.inputs.push_back(inputs[port.name] == "Cuda");
  // Only what is made in plain host memory is sure to be complete before the stream is.
  for (const Port& port : signature.outputs)
    places.outputs.push_back(port.is_numeric() && outputs[port.name] != "Cpu");
  return places;
}
#else
PortPlaces find_port_places(const Ort::Session& /*session*/, const Signature& /*signature*/) {
  throw Error(fmt::format(
      "this PhaseLens was built with the headers of ONNX Runtime 1.{}. Set ONNXRUNTIME_ROOT to 1.23 or "
      "later, and run ./run build.",
      ORT_API_VERSION));
}
#endif

}  // namespace phaselens
