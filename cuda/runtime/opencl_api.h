#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <string>

#define PHASELENS_OPENCL_FUNCTIONS(X) \
  X(clBuildProgram)                   \
  X(clCreateBuffer)                   \
  X(clCreateCommandQueue)             \
  X(clCreateContext)                  \
  X(clCreateKernel)                   \
  X(clCreateProgramWithSource)        \
  X(clEnqueueBarrierWithWaitList)     \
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

}  // namespace phaselens
