// ONNX Runtime's API as a GPU build gives it: the real CPU build's, but for what bears on the CUDA provider.

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <map>

#include "tests/onnx_gpu_stub/stub_provider.h"

namespace phaselens::standin {
namespace {

// The real provider holds on to pinned memory until a run that it waits for.
constexpr int kMostUnwaitedRuns = 300;

struct CudaSession {
  cudaStream_t stream = nullptr;
  int unwaited_runs = 0;
};

struct State {
  OrtLoggingFunction log = nullptr;
  OrtLoggingLevel log_level = ORT_LOGGING_LEVEL_FATAL;
  std::map<const OrtSessionOptions*, cudaStream_t> options;
  std::map<const OrtSession*, CudaSession> sessions;
  std::map<const OrtIoBinding*, Binding> bindings;
};

State& state() {
  static auto& only = *new State;
  return only;
}

const OrtApi& real() { return Ort::GetApi(); }

OrtStatus* failure(const char* message) { return real().CreateStatus(ORT_FAIL, message); }

template <class Body>
OrtStatus* guarded(const Body& body) try {
  body();
  return nullptr;
} catch (const std::exception& error) {
  return failure(error.what());
}

OrtStatus* append_cuda(OrtSessionOptions* options, const OrtCUDAProviderOptions* cuda) noexcept {
  if (state().log == nullptr) return failure("Attempt to use DefaultLogger but none has been registered.");
  if (dlopen("libcudnn.so.0", RTLD_NOW) == nullptr) {
    const std::string words =
        std::string("Failed to load library /libonnxruntime_providers_cuda.so with error: ") + dlerror();
    if (state().log_level <= ORT_LOGGING_LEVEL_ERROR)
      state().log(nullptr, ORT_LOGGING_LEVEL_ERROR, "onnxruntime", "Default", "", words.c_str());
    return failure("OrtSessionOptionsAppendExecutionProvider_Cuda: Failed to load shared library");
  }
  cudaStream_t& stream = state().options[options] = static_cast<cudaStream_t>(cuda->user_compute_stream);
  return guarded([&] {
    check(cudaSetDevice(cuda->device_id));
    if (cuda->has_user_compute_stream == 0) check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  });
}

void stub_loading(OrtApi& api) {
  api.CreateEnvWithCustomLogger = [](OrtLoggingFunction log, void* context, OrtLoggingLevel level,
                                     const char* name, OrtEnv** environment) noexcept {
    state().log = log;
    state().log_level = level;
    return real().CreateEnvWithCustomLogger(log, context, level, name, environment);
  };
  api.GetAvailableProviders = [](char*** names, int* count) noexcept -> OrtStatus* {
    static std::array providers{"CUDAExecutionProvider", "CPUExecutionProvider"};
    *names = const_cast<char**>(providers.data());
    *count = providers.size();
    return nullptr;
  };
  api.ReleaseAvailableProviders = [](char**, int) noexcept -> OrtStatus* { return nullptr; };
  api.SessionOptionsAppendExecutionProvider_CUDA = append_cuda;
  api.ReleaseSessionOptions = [](OrtSessionOptions* options) {
    state().options.erase(options);
    real().ReleaseSessionOptions(options);
  };
  api.CreateSession = [](const OrtEnv* environment, const char* path, const OrtSessionOptions* options,
                         OrtSession** session) noexcept {
    OrtStatus* status = real().CreateSession(environment, path, options, session);
    if (status == nullptr && state().options.contains(options))
      state().sessions[*session] = {state().options[options]};
    return status;
  };
  api.ReleaseSession = [](OrtSession* session) {
    state().sessions.erase(session);
    real().ReleaseSession(session);
  };
  api.SessionGetMemoryInfoForInputs = [](const OrtSession* session, const OrtMemoryInfo** places,
                                         std::size_t /*count*/) noexcept {
    return guarded([&] {
      for (const std::string& name : Ort::ConstSession(session).GetInputNames())
        *places++ = memory_for_input(name);
    });
  };
  api.SessionGetMemoryInfoForOutputs = [](const OrtSession*, const OrtMemoryInfo** places,
                                          std::size_t count) noexcept -> OrtStatus* {
    std::fill_n(places, count, device_memory());
    return nullptr;
  };
}

OrtStatus* run(OrtSession* session, const OrtRunOptions* options, const OrtIoBinding* binding) noexcept {
  if (!state().bindings.contains(binding)) return real().RunWithBinding(session, options, binding);
  return guarded([&] {
    CudaSession& cuda = state().sessions[session];
    launch(session, options, cuda.stream, state().bindings[binding]);
    const char* entry = real().GetRunConfigEntry(options, "disable_synchronize_execution_providers");
    if (entry == nullptr || std::string_view(entry) == "0") {
      cuda.unwaited_runs = 0;
      check(cudaStreamSynchronize(cuda.stream));
    } else if (++cuda.unwaited_runs > kMostUnwaitedRuns) {
      throw std::runtime_error("pinned memory would grow without end");
    }
  });
}

// Bindings of a session without the provider stay the real build's.
void stub_running(OrtApi& api) {
  api.CreateIoBinding = [](OrtSession* session, OrtIoBinding** binding) noexcept {
    OrtStatus* status = real().CreateIoBinding(session, binding);
    if (status == nullptr && state().sessions.contains(session)) state().bindings[*binding];
    return status;
  };
  api.ReleaseIoBinding = [](OrtIoBinding* binding) {
    state().bindings.erase(binding);
    real().ReleaseIoBinding(binding);
  };
  api.BindInput = [](OrtIoBinding* binding, const char* name, const OrtValue* value) noexcept {
    if (!state().bindings.contains(binding)) return real().BindInput(binding, name, value);
    return guarded([&] { bind_input(state().bindings[binding], name, Ort::ConstValue(value)); });
  };
  api.BindOutputToDevice = [](OrtIoBinding* binding, const char* name, const OrtMemoryInfo* memory) noexcept {
    if (!state().bindings.contains(binding)) return real().BindOutputToDevice(binding, name, memory);
    return guarded([&] { bind_output(state().bindings[binding], name, Ort::ConstMemoryInfo(memory)); });
  };
  api.RunWithBinding = run;
  api.GetBoundOutputValues = [](const OrtIoBinding* binding, OrtAllocator* allocator, OrtValue*** values,
                                std::size_t* count) noexcept -> OrtStatus* {
    if (!state().bindings.contains(binding))
      return real().GetBoundOutputValues(binding, allocator, values, count);
    std::vector<Ort::Value>& outputs = state().bindings[binding].outputs;
    *count = outputs.size();
    *values = static_cast<OrtValue**>(allocator->Alloc(allocator, outputs.size() * sizeof(OrtValue*)));
    for (std::size_t i = 0; i < outputs.size(); ++i) (*values)[i] = outputs[i].release();
    return nullptr;
  };
  api.SynchronizeBoundInputs = api.SynchronizeBoundOutputs = [](OrtIoBinding*) noexcept {
    return failure("that would wait for the whole device");
  };
}

const OrtApiBase& real_base() {
  static void* const entry = dlsym(dlopen(REAL_ONNX_RUNTIME, RTLD_NOW), "OrtGetApiBase");
  return *reinterpret_cast<decltype(&OrtGetApiBase)>(entry)();
}

const OrtApi* get_api(std::uint32_t version) noexcept {
  Ort::InitApi(real_base().GetApi(version));
  static OrtApi api = real();
  stub_loading(api);
  stub_running(api);
  return &api;
}

}  // namespace
}  // namespace phaselens::standin

const OrtApiBase* OrtGetApiBase() noexcept {
  static const OrtApiBase base{phaselens::standin::get_api, phaselens::standin::real_base().GetVersionString};
  return &base;
}
