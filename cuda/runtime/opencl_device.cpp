#include "cuda/runtime/opencl_device.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/base/device_error.h"
#include "core/base/text.h"
#include "cuda/runtime/opencl_memory.h"

namespace phaselens {
namespace {

// What a driver's compiler may take for one kernel.
constexpr std::size_t kCompilerAddressSpace = std::size_t{256} << 20;

bool has_type(cl_device_id device, cl_device_type type) {
  return (opencl_property<cl_device_type>(device, CL_DEVICE_TYPE) & type) != 0;
}

// Oclgrind claims every type at once, and is no GPU.
bool is_gpu(cl_device_id device) {
  return has_type(device, CL_DEVICE_TYPE_GPU) && !has_type(device, CL_DEVICE_TYPE_CPU);
}

std::vector<cl_device_id> find_devices() {
  constexpr cl_uint kMost = 64;
  const OpenClApi& cl = opencl();
  std::vector<cl_device_id> devices;
  std::array<cl_platform_id, kMost> platforms{};
  cl_uint platform_count = 0;
  if (!cl.failure.empty() || cl.clGetPlatformIDs(kMost, platforms.data(), &platform_count) != CL_SUCCESS) {
    return devices;
  }
  for (cl_platform_id platform : std::span(platforms).first(std::min(platform_count, kMost))) {
    std::array<cl_device_id, kMost> found{};
    cl_uint count = 0;
    if (cl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, kMost, found.data(), &count) != CL_SUCCESS) continue;
    devices.insert(devices.end(), found.begin(), found.begin() + std::min(count, kMost));
  }
  std::ranges::stable_partition(devices, is_gpu);
  return devices;
}

class OpenClDevice final : public Device {
 public:
  OpenClDevice(DeviceInfo info, cl_device_id device) : info_(std::move(info)), device_(device) {
    cl_int status = CL_SUCCESS;
    const std::array<cl_context_properties, 3> platform{
        CL_CONTEXT_PLATFORM, opencl_property<cl_context_properties>(device, CL_DEVICE_PLATFORM), 0};
    context_.reset(cl_.clCreateContext(platform.data(), 1, &device_, nullptr, nullptr, &status));
    check(status, "open the device");
    for (auto& queue : queues_) {
      queue.reset(cl_.clCreateCommandQueue(context_.get(), device_, CL_QUEUE_PROFILING_ENABLE, &status));
      check(status, "create a queue");
    }
    memory_.emplace(info_, context_.get(), device_);
    marker_ = {memory_->allocate(sizeof marker_value_)};
  }

  const DeviceInfo& info() const override { return info_; }

  DeviceMemory allocate(std::size_t bytes) override { return {memory_->allocate(bytes)}; }
  void release(DeviceMemory memory) noexcept override { memory_->release(get(memory)); }
  void* allocate_pinned(std::size_t bytes) override { return memory_->allocate_pinned(bytes); }
  void release_pinned(void* memory) noexcept override { memory_->release_pinned(memory); }

  KernelHandle load(const KernelModule& module, std::string_view name) override {
    if (!has_address_space(kCompilerAddressSpace)) {
      throw DeviceError(
          fmt::format("{} ({}) could not compile {}: {}. Use a smaller input or choose another device.",
                      info_.id, info_.name, name, kNoAddressSpace));
    }
    OpenClOwned<cl_program>& program = programs_[std::string(module.name)];
    if (!program) program = build(module);
    cl_int status = CL_SUCCESS;
    OpenClOwned<cl_kernel> kernel(cl_.clCreateKernel(program.get(), std::string(name).c_str(), &status));
    check(status, "load a kernel");
    return {kernels_.emplace_back(std::move(kernel)).get()};
  }

  DeviceEvent upload(Stream stream, DeviceMemory to, const void* from, std::size_t bytes) override {
    return submit(stream, "upload", [&](cl_event* event) {
      return cl_.clEnqueueWriteBuffer(get(stream), get(to), CL_FALSE, 0, bytes, from, 0, nullptr, event);
    });
  }

  DeviceEvent download(Stream stream, void* to, DeviceMemory from, std::size_t bytes) override {
    return submit(stream, "download", [&](cl_event* event) {
      return cl_.clEnqueueReadBuffer(get(stream), get(from), CL_FALSE, 0, bytes, to, 0, nullptr, event);
    });
  }

  DeviceEvent launch(Stream stream, KernelHandle kernel, Grid grid,
                     std::span<const KernelArgument> arguments) override {
    auto* function = static_cast<cl_kernel>(const_cast<void*>(kernel.handle));
    for (cl_uint i = 0; i < arguments.size(); ++i) {
      check(cl_.clSetKernelArg(function, i, arguments[i].size, arguments[i].value),
            "set a kernel's arguments");
    }
    const std::array<std::size_t, 2> local{static_cast<std::size_t>(grid.threads), 1};
    const std::array<std::size_t, 2> global{local[0] * grid.blocks_x, local[1] * grid.blocks_y};
    return submit(stream, "launch a kernel", [&](cl_event* event) {
      return cl_.clEnqueueNDRangeKernel(get(stream), function, 2, nullptr, global.data(), local.data(), 0,
                                        nullptr, event);
    });
  }

  void order_after(Stream stream, DeviceEvent operation) override {
    cl_event event = get(operation);
    check(cl_.clEnqueueBarrierWithWaitList(get(stream), 1, &event, nullptr), "order two queues");
  }

  void wait(Stream stream) override { check(cl_.clFinish(get(stream)), "finish its work"); }

  void wait_for(DeviceEvent operation) override {
    cl_event event = get(operation);
    check(cl_.clWaitForEvents(1, &event), "finish its work");
  }

  std::optional<Interval> poll(DeviceEvent operation) override {
    cl_int state = CL_QUEUED;
    check(
        cl_.clGetEventInfo(get(operation), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr),
        "read an event");
    if (state > CL_COMPLETE) return std::nullopt;
    check(state, "finish its work");
    return Interval{time_of(get(operation), CL_PROFILING_COMMAND_START),
                    time_of(get(operation), CL_PROFILING_COMMAND_END)};
  }

  void retire(DeviceEvent operation) noexcept override { cl_.clReleaseEvent(get(operation)); }

  // A command is stamped "queued" inside its enqueue call, which brackets the device's clock tightly.
  // The marker is a tiny copy, because some drivers do not stamp their own markers.
  ClockSample sample_clock() override {
    const Nanoseconds before = host_now();
    const OpenClOwned<cl_event> marker(get(upload(Stream::compute, marker_, &marker_value_, 4)));
    const Nanoseconds after = host_now();
    wait(Stream::compute);
    return {before, after, time_of(marker.get(), CL_PROFILING_COMMAND_QUEUED)};
  }

 private:
  void check(cl_int status, std::string_view action) const { check_opencl(status, info_, action); }

  cl_command_queue get(Stream stream) const { return queues_[static_cast<std::size_t>(stream)].get(); }
  static cl_mem get(DeviceMemory memory) { return static_cast<cl_mem>(memory.handle); }
  static cl_event get(DeviceEvent operation) { return static_cast<cl_event>(operation.handle); }

  OpenClOwned<cl_program> build(const KernelModule& module) const {
    const char* text = module.source.data();
    const std::size_t length = module.source.size();
    cl_int status = CL_SUCCESS;
    OpenClOwned<cl_program> program(
        cl_.clCreateProgramWithSource(context_.get(), 1, &text, &length, &status));
    check(status, "read a kernel");
    if (cl_.clBuildProgram(program.get(), 1, &device_, "-cl-std=CL1.2 -w", nullptr, nullptr) == CL_SUCCESS) {
      return program;
    }
    std::size_t size = 0;
    cl_.clGetProgramBuildInfo(program.get(), device_, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
    std::vector<char> log(size + 1);
    cl_.clGetProgramBuildInfo(program.get(), device_, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
    throw DeviceError(
        fmt::format("{} ({}) could not compile {}. Update its driver or choose another device.\n{}", info_.id,
                    info_.name, module.name, log.data()));
  }

  template <class Enqueue>
  DeviceEvent submit(Stream stream, std::string_view action, const Enqueue& enqueue) const {
    cl_event event = nullptr;
    check(enqueue(&event), action);
    OpenClOwned<cl_event> owned(event);
    // A driver may otherwise sit on the command until the next wait, and nothing would overlap.
    check(cl_.clFlush(get(stream)), action);
    return {owned.release()};
  }

  Nanoseconds time_of(cl_event event, cl_profiling_info moment) const {
    cl_ulong time = 0;
    check(cl_.clGetEventProfilingInfo(event, moment, sizeof time, &time, nullptr), "read an event");
    return static_cast<Nanoseconds>(time);
  }

  const OpenClApi& cl_ = opencl();
  DeviceInfo info_;
  cl_device_id device_;
  OpenClOwned<cl_context> context_;
  std::array<OpenClOwned<cl_command_queue>, 2> queues_;
  std::optional<OpenClMemory> memory_;
  DeviceMemory marker_;
  cl_int marker_value_ = 0;
  std::map<std::string, OpenClOwned<cl_program>> programs_;
  std::vector<OpenClOwned<cl_kernel>> kernels_;
};

DeviceInfo describe(cl_device_id device, std::size_t index) {
  const auto text = opencl_property<std::array<char, 1024>>(device, CL_DEVICE_NAME);
  const std::string_view name = trim(text.data());
  DeviceInfo info{.id = fmt::format("opencl:{}", index),
                  .name = has_type(device, CL_DEVICE_TYPE_CPU) ? fmt::format("OpenCL on CPU ({})", name)
                                                               : std::string(name),
                  .is_gpu = is_gpu(device)};
  if (opencl_property<cl_bool>(device, CL_DEVICE_AVAILABLE) == CL_FALSE)
    info.reason = "its driver reports it offline";
  if (opencl_property<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE) {
    info.reason = "its driver has no compiler";
  }
  info.available = info.reason.empty();
  return info;
}

}  // namespace

std::vector<DeviceInfo> list_opencl_devices() {
  std::vector<DeviceInfo> devices;
  for (cl_device_id device : find_devices()) devices.push_back(describe(device, devices.size()));
  if (!devices.empty()) return devices;
  const std::string& failure = opencl().failure;
  return {{.id = "opencl",
           .name = "OpenCL",
           .available = false,
           .reason = failure.empty()
                         ? "no OpenCL driver is installed (for the CPU, on Debian: pocl-opencl-icd)"
                         : failure}};
}

std::unique_ptr<Device> open_opencl_device(const DeviceInfo& info, int index) {
  return std::make_unique<OpenClDevice>(info, find_devices().at(index));
}

}  // namespace phaselens
