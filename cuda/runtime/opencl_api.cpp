#include "cuda/runtime/opencl_api.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <thread>

#include "core/base/device_error.h"

namespace phaselens {
namespace {

// PoCL loads LLVM, and gives a thread on every core a stack, buffers and a heap.
std::size_t address_space_to_start() {
  return (384 + std::size_t{96} * std::thread::hardware_concurrency()) << 20;
}

template <class Function>
void look_up(void* library, const char* name, Function& function, std::string& failure) {
  function = reinterpret_cast<Function>(dlsym(library, name));
  if (function == nullptr) failure = "the OpenCL library is older than version 1.2";
}

OpenClApi load_api() {
  OpenClApi api;
  // PoCL would abort the process as soon as it is asked for devices.
  if (access("/sys/devices/system/cpu", F_OK) != 0) {
    api.failure = "OpenCL's drivers need /sys, which is not mounted here";
    return api;
  }
  if (!has_address_space(address_space_to_start())) {
    api.failure = kNoAddressSpace;
    return api;
  }
  // Checkers such as Oclgrind preload their own library, which then must win.
  void* library = RTLD_DEFAULT;
  if (dlsym(library, "clGetPlatformIDs") == nullptr) {
    library = dlopen("libOpenCL.so.1", RTLD_NOW);
    if (library == nullptr) {
      api.failure = "no OpenCL library is installed (on Debian: ocl-icd-libopencl1)";
      return api;
    }
  }
#define PHASELENS_LOOK_UP(name) look_up(library, #name, api.name, api.failure);
  PHASELENS_OPENCL_FUNCTIONS(PHASELENS_LOOK_UP)
#undef PHASELENS_LOOK_UP
  return api;
}

}  // namespace

const OpenClApi& opencl() {
  static const OpenClApi api = load_api();
  return api;
}

std::string describe_opencl_status(cl_int status) {
  switch (status) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_INVALID_BUFFER_SIZE: return "out of device memory";
    case CL_OUT_OF_HOST_MEMORY: return "out of host memory";
    case CL_OUT_OF_RESOURCES: return "out of resources";
    case CL_DEVICE_NOT_AVAILABLE: return "the device is in use";
    case CL_INVALID_WORK_GROUP_SIZE: return "its work groups are too small";
    default: return "OpenCL error " + std::to_string(status);
  }
}

void check_opencl(cl_int status, const DeviceInfo& device, std::string_view action) {
  if (status == CL_SUCCESS) return;
  throw DeviceError(fmt::format("{} ({}) could not {}: {}. Free its memory or choose another device.",
                                device.id, device.name, action, describe_opencl_status(status)));
}

bool has_address_space(std::size_t bytes) {
  void* start =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return start != MAP_FAILED && munmap(start, bytes) == 0;
}

}  // namespace phaselens
