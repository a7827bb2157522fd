#pragma once

// What we call of ONNX Runtime's C API. Its makers' Python packages hold the library and no headers, so this
// is declared here. The API is a table of functions that only ever grows, and each is named by its place
// there. tests/onnx_gpu_stub/declarations_check.cpp holds these against the real headers.

#include <cstdint>
#include <memory>
#include <stdexcept>

namespace phaselens::ort {

struct Allocator;
struct Env;
struct IoBinding;
struct MemoryInfo;
struct RunOptions;
struct Session;
struct SessionOptions;
struct Status;
struct TensorInfo;
struct TypeInfo;
struct Value;

using AnyFunction = void (*)();
using LogFunction = void (*)(void*, int, const char*, const char*, const char*, const char*);

struct ApiBase {
  const AnyFunction* (*get_api)(std::uint32_t minor_version);
  const char* (*get_version)();
};

struct CudaOptions {
  int device_id = 0;
  int cudnn_conv_algo_search = 0;
  std::size_t gpu_mem_limit = SIZE_MAX;
  int arena_extend_strategy = 0;
  int do_copy_in_default_stream = 1;
  int has_user_compute_stream = 0;
  void* user_compute_stream = nullptr;
  void* default_memory_arena_cfg = nullptr;
  int tunable_op_enable = 0;
  int tunable_op_tuning_enable = 0;
  int tunable_op_max_tuning_duration_ms = 0;
};

constexpr int kLogErrors = 3;
constexpr int kTensorType = 1;
constexpr int kArenaAllocator = 1;
constexpr int kDefaultMemory = 0;

struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Only after require_onnx_runtime.
const AnyFunction* function_table();
// Throws Failure, unless it is null.
void check(Status* status);

template <int kPlace, class Result, class... Arguments>
struct Function {
  Result operator()(Arguments... arguments) const {
    return reinterpret_cast<Result (*)(Arguments...)>(function_table()[kPlace])(arguments...);
  }
};

// One that can fail.
template <int kPlace, class... Arguments>
struct Call : Function<kPlace, Status*, Arguments...> {
  void operator()(Arguments... arguments) const { check(Call::Function::operator()(arguments...)); }
};

// One whose last argument takes its result.
template <int kPlace, class Result, class... Arguments>
struct Get : Call<kPlace, Arguments..., Result*> {
  Result operator()(Arguments... arguments) const {
    Result result{};
    Get::Call::operator()(arguments..., &result);
    return result;
  }
};

constexpr Function<93, void, Status*> ReleaseStatus;
constexpr Function<94, void, MemoryInfo*> ReleaseMemoryInfo;
constexpr Function<95, void, Session*> ReleaseSession;
constexpr Function<96, void, Value*> ReleaseValue;
constexpr Function<97, void, RunOptions*> ReleaseRunOptions;
constexpr Function<98, void, TypeInfo*> ReleaseTypeInfo;
constexpr Function<99, void, TensorInfo*> ReleaseTensorTypeAndShapeInfo;
constexpr Function<100, void, SessionOptions*> ReleaseSessionOptions;
constexpr Function<135, void, IoBinding*> ReleaseIoBinding;
constexpr Function<76, Status*, Allocator*, void*> AllocatorFree;
constexpr Get<78, Allocator*> GetAllocatorWithDefaultOptions;

struct Release {
  void operator()(Status* status) const { ReleaseStatus(status); }
  void operator()(MemoryInfo* memory) const { ReleaseMemoryInfo(memory); }
  void operator()(Session* session) const { ReleaseSession(session); }
  void operator()(Value* value) const { ReleaseValue(value); }
  void operator()(RunOptions* options) const { ReleaseRunOptions(options); }
  void operator()(TypeInfo* type) const { ReleaseTypeInfo(type); }
  void operator()(TensorInfo* facts) const { ReleaseTensorTypeAndShapeInfo(facts); }
  void operator()(SessionOptions* options) const { ReleaseSessionOptions(options); }
  void operator()(IoBinding* binding) const { ReleaseIoBinding(binding); }
  // Names and lists, which must come from the default allocator.
  void operator()(char* name) const { AllocatorFree(GetAllocatorWithDefaultOptions(), name); }
  void operator()(Value** list) const {
    AllocatorFree(GetAllocatorWithDefaultOptions(), static_cast<void*>(list));
  }
};

template <class Object>
using Owned = std::unique_ptr<Object, Release>;

// One whose result is the caller's to release.
template <int kPlace, class Object, class... Arguments>
struct Make : Get<kPlace, Object*, Arguments...> {
  Owned<Object> operator()(Arguments... arguments) const {
    return Owned<Object>(Make::Get::operator()(arguments...));
  }
};

constexpr Function<2, const char*, const Status*> GetErrorMessage;
constexpr Get<4, Env*, LogFunction, void*, int, const char*> CreateEnvWithCustomLogger;
constexpr Call<125, char***, int*> GetAvailableProviders;
constexpr Call<126, char**, int> ReleaseAvailableProviders;

constexpr Make<10, SessionOptions> CreateSessionOptions;
constexpr Call<14, SessionOptions*, const char*> EnableProfiling;
constexpr Call<24, SessionOptions*, int> SetIntraOpNumThreads;
constexpr Call<130, SessionOptions*, const char*, const char*> AddSessionConfigEntry;
constexpr Call<152, SessionOptions*, const CudaOptions*> SessionOptionsAppendExecutionProvider_CUDA;

constexpr Make<7, Session, const Env*, const char*, const SessionOptions*> CreateSession;
constexpr Get<30, std::size_t, const Session*> SessionGetInputCount;
constexpr Get<31, std::size_t, const Session*> SessionGetOutputCount;
constexpr Make<34, TypeInfo, const Session*, std::size_t> SessionGetOutputTypeInfo;
constexpr Make<36, char, const Session*, std::size_t, Allocator*> SessionGetInputName;
constexpr Make<37, char, const Session*, std::size_t, Allocator*> SessionGetOutputName;
constexpr Make<110, char, Session*, Allocator*> SessionEndProfiling;

constexpr Make<39, RunOptions> CreateRunOptions;
constexpr Call<46, RunOptions*> RunOptionsSetTerminate;
constexpr Call<165, RunOptions*, const char*, const char*> AddRunConfigEntry;
constexpr Make<134, IoBinding, Session*> CreateIoBinding;
constexpr Call<136, IoBinding*, const char*, const Value*> BindInput;
constexpr Call<138, IoBinding*, const char*, const MemoryInfo*> BindOutputToDevice;
constexpr Call<133, Session*, const RunOptions*, const IoBinding*> RunWithBinding;
constexpr Call<140, const IoBinding*, Allocator*, Value***, std::size_t*> GetBoundOutputValues;
constexpr Make<9, Value, Session*, const RunOptions*, const char* const*, const Value* const*, std::size_t,
               const char* const*, std::size_t>
    Run;

constexpr Make<48, Value, Allocator*, const std::int64_t*, std::size_t, int> CreateTensorAsOrtValue;
constexpr Make<49, Value, const MemoryInfo*, void*, std::size_t, const std::int64_t*, std::size_t, int>
    CreateTensorWithDataAsOrtValue;
constexpr Get<50, int, const Value*> IsTensor;
constexpr Get<51, void*, Value*> GetTensorMutableData;
constexpr Make<65, TensorInfo, const Value*> GetTensorTypeAndShape;
constexpr Get<55, const TensorInfo*, const TypeInfo*> CastTypeInfoToTensorInfo;
constexpr Get<56, int, const TypeInfo*> GetOnnxTypeFromTypeInfo;
constexpr Get<60, int, const TensorInfo*> GetTensorElementType;
constexpr Get<61, std::size_t, const TensorInfo*> GetDimensionsCount;
constexpr Call<62, const TensorInfo*, std::int64_t*, std::size_t> GetDimensions;
constexpr Get<64, std::size_t, const TensorInfo*> GetTensorShapeElementCount;

constexpr Make<68, MemoryInfo, const char*, int, int, int> CreateMemoryInfo;
constexpr Make<69, MemoryInfo, int, int> CreateCpuMemoryInfo;
constexpr Get<71, const char*, const MemoryInfo*> MemoryInfoGetName;

// All of the above are in version 1.kOldestVersion, and these two came with 1.kNewestVersion.
constexpr int kOldestVersion = 17;
constexpr int kNewestVersion = 23;
constexpr Call<380, const Session*, const MemoryInfo**, std::size_t> SessionGetMemoryInfoForInputs;
constexpr Call<381, const Session*, const MemoryInfo**, std::size_t> SessionGetMemoryInfoForOutputs;

}  // namespace phaselens::ort
