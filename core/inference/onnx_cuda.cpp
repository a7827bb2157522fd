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
      "To get the GPU build, with cuDNN 9 and CUDA 12's cudart, cuBLAS, cuFFT and cuRAND, {}run: phaselens "
      "models runtime --gpu",
      onnx_runtime_variable().empty() ? "" : fmt::format("unset {} and ", onnx_runtime_variable()));
}

// The exception says only that a library failed to load. The log has the loader's own words.
std::string explain_failure(const ort::Failure& failure) {
  const std::string logged = take_logged_error();
  const std::string cause = logged.empty() ? failure.what() : logged;
  static const std::regex missing(R"(([^\s/]+): cannot open shared object file)");
  if (std::smatch found; std::regex_search(cause, found, missing))
    return fmt::format("{} is missing, which {} needs for it", found.str(1), onnx_runtime_path().string());
  return shorten(trim(cause), 600);
}

bool has_cuda_provider() {
  char** names = nullptr;
  int count = 0;
  ort::GetAvailableProviders(&names, &count);
  const bool has_it = std::count(names, names + count, std::string_view("CUDAExecutionProvider")) > 0;
  ort::ReleaseAvailableProviders(names, count);
  return has_it;
}

// The name of each port's allocator, by the port's name.
std::map<std::string, std::string> allocators_of(const ort::Session* session, auto count_ports, auto get_name,
                                                 auto get_memories) {
  std::vector<const ort::MemoryInfo*> memories(count_ports(session));
  if (!memories.empty()) get_memories(session, memories.data(), memories.size());
  std::map<std::string, std::string> allocators;
  for (std::size_t i = 0; i < memories.size(); ++i)
    allocators[get_name(session, i, ort::GetAllocatorWithDefaultOptions()).get()] =
        ort::MemoryInfoGetName(memories[i]);
  return allocators;
}

}  // namespace

void add_cuda_provider(ort::SessionOptions* settings, const SessionOptions& options) {
  if (!has_cuda_provider()) {
    const std::string passed_over = onnx_runtime_passed_over();
    throw Error(fmt::format("{} is a CPU-only build of ONNX Runtime{}. {}", onnx_runtime_path().string(),
                            passed_over.empty() ? "" : fmt::format(", taken because {}", passed_over),
                            advise_gpu_build()));
  }
  if (onnx_runtime_minor_version() < ort::kNewestVersion) {
    throw Error(fmt::format("{} is version {}, and running on a card needs 1.{} or later. {}",
                            onnx_runtime_path().string(), onnx_runtime_version(), ort::kNewestVersion,
                            advise_gpu_build()));
  }
  static std::once_flag companions;
  std::call_once(companions, load_companion_libraries);
  // Loading the provider writes to the environment's log, and fails if there is none yet.
  onnx_environment();
  take_logged_error();
  ort::CudaOptions cuda;
  cuda.device_id = *options.cuda_device;
  cuda.has_user_compute_stream = options.cuda_stream != nullptr ? 1 : 0;
  cuda.user_compute_stream = options.cuda_stream;
  try {
    ort::SessionOptionsAppendExecutionProvider_CUDA(settings, &cuda);
  } catch (const ort::Failure& failure) {
    throw Error(fmt::format("{}. {}", explain_failure(failure), advise_gpu_build()));
  }
}

PortPlaces find_port_places(const ort::Session* session, const Signature& signature) {
  auto inputs = allocators_of(session, ort::SessionGetInputCount, ort::SessionGetInputName,
                              ort::SessionGetMemoryInfoForInputs);
  auto outputs = allocators_of(session, ort::SessionGetOutputCount, ort::SessionGetOutputName,
                               ort::SessionGetMemoryInfoForOutputs);
  PortPlaces places;
  for (const Port& port : signature.inputs) places.inputs.push_back(inputs[port.name] == "Cuda");
  // Only what is made in plain host memory is sure to be complete before the stream is.
  for (const Port& port : signature.outputs)
    places.outputs.push_back(port.is_numeric() && outputs[port.name] != "Cpu");
  return places;
}

}  // namespace phaselens
