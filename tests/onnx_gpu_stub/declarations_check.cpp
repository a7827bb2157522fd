// Compiles only if the product's own declarations agree with ONNX Runtime's headers.

#include <onnxruntime_c_api.h>

#include <array>
#include <type_traits>

#include "core/inference/onnx_c_api.h"

namespace phaselens::ort {
namespace {

// What a call depends on: how many pointers lead to a type, and its size if it is a number.
template <class Type>
constexpr std::size_t kind() {
  if constexpr (std::is_pointer_v<Type>) return 100 + kind<std::remove_pointer_t<Type>>();
  if constexpr (std::is_enum_v<Type> || std::is_integral_v<Type>) return sizeof(Type);
  return 0;
}

template <int kPlace, class Result, class... Arguments, class RealResult, class... RealArguments>
constexpr bool agrees(Function<kPlace, Result, Arguments...> /*ours*/, std::size_t offset,
                      RealResult (* /*real*/)(RealArguments...)) {
  return kPlace * sizeof(AnyFunction) == offset &&
         std::array{kind<Result>(), kind<Arguments>()...} ==
             std::array{kind<RealResult>(), kind<RealArguments>()...};
}

#define PHASELENS_FUNCTION(name) static_assert(agrees(name, offsetof(OrtApi, name), decltype(OrtApi::name){}))
#define PHASELENS_CUDA_OPTION(name)                                                      \
  static_assert(offsetof(CudaOptions, name) == offsetof(OrtCUDAProviderOptions, name) && \
                sizeof(CudaOptions::name) == sizeof(OrtCUDAProviderOptions::name))

// It lists each one that the header declares.
#include "tests/onnx_gpu_stub/declared_functions.inc"

PHASELENS_CUDA_OPTION(device_id);
PHASELENS_CUDA_OPTION(cudnn_conv_algo_search);
PHASELENS_CUDA_OPTION(gpu_mem_limit);
PHASELENS_CUDA_OPTION(arena_extend_strategy);
PHASELENS_CUDA_OPTION(do_copy_in_default_stream);
PHASELENS_CUDA_OPTION(has_user_compute_stream);
static_assert(offsetof(CudaOptions, user_compute_stream) ==
              offsetof(OrtCUDAProviderOptions, user_compute_stream));
static_assert(sizeof(CudaOptions) == sizeof(OrtCUDAProviderOptions));
static_assert(kLogErrors == ORT_LOGGING_LEVEL_ERROR);
static_assert(kTensorType == ONNX_TYPE_TENSOR);
static_assert(kArenaAllocator == OrtArenaAllocator);
static_assert(kDefaultMemory == OrtMemTypeDefault);

}  // namespace
}  // namespace phaselens::ort
