#pragma once

#include <memory>

#include "cuda/runtime/opencl_api.h"

namespace phaselens {

struct OpenClDeleter {
  void operator()(cl_context context) const { opencl().clReleaseContext(context); }
  void operator()(cl_command_queue queue) const { opencl().clReleaseCommandQueue(queue); }
  void operator()(cl_program program) const { opencl().clReleaseProgram(program); }
  void operator()(cl_kernel kernel) const { opencl().clReleaseKernel(kernel); }
  void operator()(cl_mem memory) const { opencl().clReleaseMemObject(memory); }
  void operator()(cl_event event) const { opencl().clReleaseEvent(event); }
};

template <class Handle>
using OpenClOwned = std::unique_ptr<std::remove_pointer_t<Handle>, OpenClDeleter>;

template <class Value>
Value opencl_property(cl_device_id device, cl_device_info name) {
  Value value{};
  opencl().clGetDeviceInfo(device, name, sizeof value, &value, nullptr);
  return value;
}

}  // namespace phaselens
