#pragma once

#include <cstddef>
#include <cstring>
#include <span>
#include <type_traits>
#include <utility>

namespace phaselens::standin {

struct dim3 {
  constexpr dim3(unsigned across = 1, unsigned down = 1, unsigned deep = 1) : x(across), y(down), z(deep) {}

  unsigned x;
  unsigned y;
  unsigned z;
};

struct KernelParameter {
  std::size_t size = 0;
  bool is_pointer = false;
};

// A kernel that was compiled as host code.
struct HostKernel {
  const char* name = nullptr;
  unsigned launch_bound = 0;
  std::span<const KernelParameter> parameters;
  void (*run_thread)(const void* const* arguments) = nullptr;
};

// The kernels of one .cu file.
struct HostModule {
  const char* name = nullptr;
  std::span<const HostKernel> kernels;
};

// The build generates this.
std::span<const HostModule> host_modules();

template <auto Function>
struct KernelCaller;

template <class... Parameters, void (*Function)(Parameters...)>
struct KernelCaller<Function> {
  static constexpr KernelParameter kParameters[]{{sizeof(Parameters), std::is_pointer_v<Parameters>}...};

  template <class T>
  static T read(const void* bytes) {
    T value;
    std::memcpy(static_cast<void*>(&value), bytes, sizeof(T));
    return value;
  }

  static void call(const void* const* arguments) {
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      Function(read<Parameters>(arguments[I])...);
    }(std::index_sequence_for<Parameters...>());
  }
};

template <auto Function>
constexpr HostKernel host_kernel(const char* name, unsigned launch_bound) {
  return {name, launch_bound, KernelCaller<Function>::kParameters, KernelCaller<Function>::call};
}

}  // namespace phaselens::standin
