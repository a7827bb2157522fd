#include "cuda/runtime/cuda_device.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>

#include "core/base/device_error.h"

namespace phaselens {
namespace {

struct CudaDeleter {
  void operator()(cudaEvent_t event) const { cudaEventDestroy(event); }
  void operator()(cudaStream_t stream) const { cudaStreamDestroy(stream); }
};
using OwnedEvent = std::unique_ptr<CUevent_st, CudaDeleter>;
using OwnedStream = std::unique_ptr<CUstream_st, CudaDeleter>;

struct EventPair {
  OwnedEvent start;
  OwnedEvent end;
};

class CudaDevice final : public Device {
 public:
  CudaDevice(DeviceInfo info, int index) : info_(std::move(info)), index_(index) {
    make_current();
    for (OwnedStream& stream : streams_) {
      cudaStream_t created = nullptr;
      check(cudaStreamCreateWithFlags(&created, cudaStreamNonBlocking), "create a stream");
      stream.reset(created);
    }
    origin_ = make_event();
    spare_origin_ = make_event();
    record(origin_, Stream::compute);
    check(cudaEventSynchronize(origin_.get()), "wait for an event");
  }

  const DeviceInfo& info() const override { return info_; }

  DeviceMemory allocate(std::size_t bytes) override {
    make_current();
    DeviceMemory memory;
    check(cudaMalloc(&memory.handle, bytes), "allocate device memory");
    return memory;
  }
  void release(DeviceMemory memory) noexcept override { cudaFree(memory.handle); }

  void* allocate_pinned(std::size_t bytes) override {
    make_current();
    void* memory = nullptr;
    check(cudaMallocHost(&memory, bytes), "allocate pinned memory");
    return memory;
  }
  void release_pinned(void* memory) noexcept override { cudaFreeHost(memory); }

  KernelHandle load(const KernelModule& module, std::string_view name) override {
    make_current();
    const auto entry = std::ranges::find(module.kernels, name, &KernelEntry::name);
    if (entry == module.kernels.end()) check(cudaErrorSymbolNotFound, "find a kernel");
    // Asking about a kernel loads it, so lazy loading happens here and not in its first launch.
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, entry->cuda_function), "load a kernel");
    return {entry->cuda_function};
  }

  DeviceEvent upload(Stream stream, DeviceMemory to, const void* from, std::size_t bytes) override {
    return timed(stream, "upload", [&] {
      return cudaMemcpyAsync(to.handle, from, bytes, cudaMemcpyHostToDevice, get(stream));
    });
  }

  DeviceEvent download(Stream stream, void* to, DeviceMemory from, std::size_t bytes) override {
    return timed(stream, "download", [&] {
      return cudaMemcpyAsync(to, from.handle, bytes, cudaMemcpyDeviceToHost, get(stream));
    });
  }

  DeviceEvent launch(Stream stream, KernelHandle kernel, Grid grid,
                     std::span<const KernelArgument> arguments) override {
    values_.clear();
    for (const KernelArgument& argument : arguments) values_.push_back(const_cast<void*>(argument.value));
    return timed(stream, "launch a kernel", [&] {
      return cudaLaunchKernel(kernel.handle, dim3(grid.blocks_x, grid.blocks_y), dim3(grid.threads),
                              values_.data(), 0, get(stream));
    });
  }

  DeviceEvent enqueue(Stream stream, const std::function<void()>& submit) override {
    return timed(stream, "launch a library's kernels", [&] {
      submit();
      return cudaSuccess;
    });
  }

  void order_after(Stream stream, DeviceEvent event) override {
    check(cudaStreamWaitEvent(get(stream), events_of(event).end.get(), 0), "order two streams");
  }

  void wait(Stream stream) override { check(cudaStreamSynchronize(get(stream)), "finish its work"); }

  void wait_for(DeviceEvent event) override {
    check(cudaEventSynchronize(events_of(event).end.get()), "finish its work");
  }

  std::optional<Interval> poll(DeviceEvent event) override {
    const EventPair& events = events_of(event);
    const cudaError_t state = cudaEventQuery(events.end.get());
    if (state == cudaErrorNotReady) return std::nullopt;
    check(state, "finish its work");
    const Nanoseconds start = origin_time_ + elapsed(origin_, events.start);
    return Interval{start, start + elapsed(events.start, events.end)};
  }

  void retire(DeviceEvent event) noexcept override { idle_pairs_.push_back(&events_of(event)); }

  // Elapsed times are floats, so they are measured from an origin that each sample moves up.
  ClockSample sample_clock() override {
    const Nanoseconds before = host_now();
    record(spare_origin_, Stream::compute);
    check(cudaEventSynchronize(spare_origin_.get()), "wait for an event");
    const Nanoseconds after = host_now();
    origin_time_ += elapsed(origin_, spare_origin_);
    std::swap(origin_, spare_origin_);
    return {before, after, origin_time_};
  }

  // The runtime has no call that gives its context, so the driver, which it has loaded, is asked.
  std::optional<NvdecTarget> nvdec_target() override {
    make_current();
    NvdecTarget target;
    void* driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    const auto current_context =
        reinterpret_cast<int (*)(void**)>(driver != nullptr ? dlsym(driver, "cuCtxGetCurrent") : nullptr);
    if (current_context == nullptr || current_context(&target.cuda_context) != 0 ||
        target.cuda_context == nullptr) {
      check(cudaErrorDeviceUninitialized, "share its context with NVDEC");
    }
    // FFmpeg works in the legacy stream, which ours do not wait for.
    target.wait = [this] {
      make_current();
      check(cudaStreamSynchronize(cudaStreamLegacy), "finish decoding");
    };
    return target;
  }

  std::string pci_bus_id() const override {
    std::array<char, 32> id{};
    if (cudaDeviceGetPCIBusId(id.data(), id.size(), index_) == cudaSuccess) return id.data();
    // Clears it, since other libraries in the process take the last error for their own.
    cudaGetLastError();
    return {};
  }

  void* cuda_stream() const override { return get(Stream::compute); }

 private:
  // The current device belongs to the thread, which may have used another card since.
  void make_current() const { check(cudaSetDevice(index_), "open the device"); }

  void check(cudaError_t status, std::string_view action) const {
    if (status == cudaSuccess) return;
    // A fault inside a kernel spoils the context until the process ends.
    const char* advice = status == cudaErrorMemoryAllocation ? "Free its memory" : "Start PhaseLens again";
    throw DeviceError(fmt::format("{} ({}) could not {}: {}. {}, or choose another device.", info_.id,
                                  info_.name, action, cudaGetErrorString(status), advice));
  }

  cudaStream_t get(Stream stream) const { return streams_[static_cast<std::size_t>(stream)].get(); }
  static EventPair& events_of(DeviceEvent event) { return *static_cast<EventPair*>(event.handle); }

  OwnedEvent make_event() const {
    cudaEvent_t event = nullptr;
    check(cudaEventCreate(&event), "create an event");
    return OwnedEvent(event);
  }

  void record(const OwnedEvent& event, Stream stream) const {
    check(cudaEventRecord(event.get(), get(stream)), "record an event");
  }

  Nanoseconds elapsed(const OwnedEvent& from, const OwnedEvent& to) const {
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, from.get(), to.get()), "read an event");
    return std::llround(static_cast<double>(milliseconds) * 1e6);
  }

  template <class Submit>
  DeviceEvent timed(Stream stream, std::string_view action, const Submit& submit) {
    make_current();
    if (idle_pairs_.empty())
      idle_pairs_.push_back(&pairs_.emplace_back(EventPair{make_event(), make_event()}));
    EventPair* events = idle_pairs_.back();
    record(events->start, stream);
    const Nanoseconds before = host_now();
    check(submit(), action);
    const Interval call{before, host_now()};
    record(events->end, stream);
    idle_pairs_.pop_back();
    return {events, call};
  }

  DeviceInfo info_;
  int index_;
  std::array<OwnedStream, 2> streams_;
  OwnedEvent origin_;
  OwnedEvent spare_origin_;
  Nanoseconds origin_time_ = 0;
  std::deque<EventPair> pairs_;
  std::vector<EventPair*> idle_pairs_;
  std::vector<void*> values_;
};

std::string explain_absence(cudaError_t status) {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0) return "no NVIDIA driver is installed";
  if (status == cudaErrorInsufficientDriver) {
    return fmt::format("the NVIDIA driver supports CUDA {}.{} and this build needs {} (update the driver)",
                       driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000);
  }
  return cudaGetErrorString(status);
}

DeviceInfo describe(int index) {
  DeviceInfo info{.id = fmt::format("cuda:{}", index), .name = "CUDA", .is_gpu = true};
  cudaDeviceProp properties{};
  if (const cudaError_t status = cudaGetDeviceProperties(&properties, index); status != cudaSuccess) {
    info.reason = cudaGetErrorString(status);
  } else {
    info.name = properties.name;
    if (properties.major * 10 + properties.minor < PHASELENS_OLDEST_CUDA_ARCHITECTURE) {
      info.reason =
          fmt::format("CUDA {} does not support compute capability {}.{} (use OpenCL or an older nvcc)",
                      CUDART_VERSION / 1000, properties.major, properties.minor);
    }
  }
  info.available = info.reason.empty();
  return info;
}

}  // namespace

std::vector<DeviceInfo> list_cuda_devices() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess || count == 0) {
    const std::string reason = explain_absence(status == cudaSuccess ? cudaErrorNoDevice : status);
    return {{.id = "cuda", .name = "CUDA", .is_gpu = true, .available = false, .reason = reason}};
  }
  std::vector<DeviceInfo> devices(count);
  for (int index = 0; index < count; ++index) devices[index] = describe(index);
  return devices;
}

std::unique_ptr<Device> open_cuda_device(const DeviceInfo& info, int index) {
  return std::make_unique<CudaDevice>(info, index);
}

}  // namespace phaselens
