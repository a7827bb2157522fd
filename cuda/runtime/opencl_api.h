#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <string>
#include <string_view>

#include "core/base/device_info.h"

#define PHASELENS_OPENCL_FUNCTIONS(X) \
  X(clBuildProgram)                   \
  X(clCreateBuffer)                   \
  X(clCreateCommandQueue)             \
  X(clCreateContext)                  \
  X(clCreateKernel)                   \
  X(clCreateProgramWithSource)        \
  X(clEnqueueBarrierWithWaitList)     \
  X(clEnqueueFillBuffer)              \
  X(clEnqueueMapBuffer)               \
  X(clEnqueueNDRangeKernel)           \
  X(clEnqueueReadBuffer)              \
  X(clEnqueueUnmapMemObject)          \
  X(clEnqueueWriteBuffer)             \
  X(clFinish)                         \
  X(clWaitForEvents)                  \
  X(clFlush)                          \
  X(clGetDeviceIDs)                   \
  X(clGetDeviceInfo)                  \
  X(clGetEventInfo)                   \
  X(clGetEventProfilingInfo)          \
  X(clGetPlatformIDs)                 \
  X(clGetProgramBuildInfo)            \
  X(clReleaseCommandQueue)            \
  X(clReleaseContext)                 \
  X(clReleaseEvent)                   \
  X(clReleaseKernel)                  \
  X(clReleaseMemObject)               \
  X(clReleaseProgram)                 \
  X(clSetKernelArg)

namespace phaselens {

// OpenCL's entry points, looked up at run time so that the program starts without the library.
struct OpenClApi {
#define PHASELENS_DECLARE(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
  PHASELENS_OPENCL_FUNCTIONS(PHASELENS_DECLARE)
#undef PHASELENS_DECLARE

  // Why the functions cannot be used; empty when they can.
  std::string failure;
};

const OpenClApi& opencl();

std::string describe_opencl_status(cl_int status);

// Throws Error unless the call succeeded.
void check_opencl(cl_int status, const DeviceInfo& device, std::string_view action);

// Whether the process could map that much more. Drivers, and the compilers in them, abort when it cannot.
bool has_address_space(std::size_t bytes);
inline constexpr const char* kNoAddressSpace =
    "too little memory is left under this process's limit (see ulimit -v and -d)";

}  // namespace phaselens
