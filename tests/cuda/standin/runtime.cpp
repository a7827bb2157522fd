// The runtime's calls: what each refuses, and what it puts in a stream.

#include <fmt/core.h>

#include <climits>
#include <mutex>
#include <vector>

#include "tests/cuda/standin/fault.h"
#include "tests/cuda/standin/grid.h"
#include "tests/cuda/standin/memory.h"
#include "tests/cuda/standin/streams.h"

namespace phaselens::standin {

struct CUevent_st {
  bool is_timed = true;
  std::shared_ptr<Marker> marker = {};  // of its latest record
};

namespace {

using Kind = Operation::Kind;
using Bytes = std::vector<std::byte>;

// A host that only polls must still see its work finish.
constexpr int kQueriesUntilDone = 1000;

struct Context {
  std::mutex mutex;
  Heap device{"device"};
  Heap pinned{"pinned"};
  Streams streams;
  // As on a card, it fails every later call. It lasts until the last stream is destroyed.
  std::optional<Fault> sticky;
};

Context& context() {
  static auto& only = *new Context;
  return only;
}

thread_local std::string last_words;
thread_local cudaError_t last_error = cudaSuccess;

cudaError_t report(const Fault& fault) {
  last_words = fault.what();
  return last_error = fault.status;
}

// For faults that no caller is there to hear of.
template <class Body>
void stick_on_fault(const Body& body) {
  try {
    body();
  } catch (const Fault& fault) {
    if (!context().sticky) context().sticky = fault;
  }
}

// A call that gives something back, which works in a spoilt context too.
template <class Body>
cudaError_t clean_up(const Body& body) {
  const std::scoped_lock lock(context().mutex);
  stick_on_fault(body);
  return context().sticky ? report(*context().sticky) : cudaSuccess;
}

template <class Body>
cudaError_t call(const Body& body) try {
  const std::scoped_lock lock(context().mutex);
  if (!context().sticky) body();
  return context().sticky ? report(*context().sticky) : cudaSuccess;
} catch (const Fault& fault) {
  return report(fault);
}

void submit(cudaStream_t stream, Operation operation) {
  context().streams.submit(context().streams.find(stream), std::move(operation));
}

void require_device(int device) {
  if (device != 0) throw Fault(cudaErrorInvalidDevice, "invalid device ordinal");
}

const HostKernel& kernel_at(const void* function) {
  if (function == nullptr) throw Fault(cudaErrorInvalidDeviceFunction, "invalid device function");
  return *static_cast<const HostKernel*>(function);
}

bool is_within(dim3 extent, dim3 most) {
  return extent.x > 0 && extent.y > 0 && extent.z > 0 && extent.x <= most.x && extent.y <= most.y &&
         extent.z <= most.z;
}

void check_launch_limits(const HostKernel& kernel, dim3 grid, dim3 block) {
  const auto refuse = [&](const std::string& what) {
    throw Fault(cudaErrorInvalidConfiguration, fmt::format("{} cannot have {}", kernel.name, what));
  };
  if (!is_within(grid, {INT_MAX, 65535, 65535}))
    refuse(fmt::format("a grid of {}x{}x{}", grid.x, grid.y, grid.z));
  const unsigned threads = block.x * block.y * block.z;
  if (!is_within(block, {1024, 1024, 64}) || threads > 1024)
    refuse(fmt::format("{} threads in a block", threads));
  if (threads > kernel.launch_bound)
    refuse(fmt::format("{} threads, past its launch bound of {}", threads, kernel.launch_bound));
}

// A launch takes its arguments' values at once, whenever it runs.
std::vector<Bytes> copy_arguments(const HostKernel& kernel, void** arguments) {
  std::vector<Bytes> copies;
  for (const KernelParameter& parameter : kernel.parameters) {
    const auto* value = static_cast<const std::byte*>(arguments[copies.size()]);
    copies.emplace_back(value, value + parameter.size);
    if (!parameter.is_pointer) continue;
    const void* pointer = *reinterpret_cast<const void* const*>(value);
    if (pointer != nullptr && !context().device.holds(pointer)) {
      throw Fault(cudaErrorIllegalAddress,
                  fmt::format("argument {} of {} is not in device memory", copies.size(), kernel.name));
    }
  }
  return copies;
}

void run_kernel(const HostKernel& kernel, dim3 grid, dim3 block, const std::vector<Bytes>& arguments) {
  if (context().sticky) return;
  std::vector<const void*> values(arguments.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = arguments[i].data();
  stick_on_fault([&] {
    run_grid(kernel, grid, block, values.data());
    context().device.check_guards(kernel.name);
  });
}

// Freeing waits for the whole device.
cudaError_t release(Heap& heap, void* memory) {
  return clean_up([&] {
    context().streams.finish_all();
    heap.release(memory);
  });
}

}  // namespace

const char* cudaGetErrorString(cudaError_t status) {
  return status == last_error ? last_words.c_str() : "the stand-in cannot do that";
}

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }

cudaError_t cudaDriverGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  *count = 1;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return call([&] {
    require_device(device);
    *properties = {"CUDA stand-in on the CPU", Heap::kCapacity, 7, 5};
  });
}

cudaError_t cudaDeviceGetPCIBusId(char* /*id*/, int /*length*/, int /*device*/) {
  return report(Fault(cudaErrorNotSupported, "the stand-in is on no bus"));
}

cudaError_t cudaSetDevice(int device) {
  return call([&] { require_device(device); });
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  return call([&] {
    *total = Heap::kCapacity;
    *free = Heap::kCapacity - context().device.used();
  });
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  return call([&] { *memory = context().device.allocate(bytes); });
}

cudaError_t cudaMallocHost(void** memory, std::size_t bytes) {
  return call([&] { *memory = context().pinned.allocate(bytes); });
}

cudaError_t cudaFree(void* memory) { return release(context().device, memory); }

cudaError_t cudaFreeHost(void* memory) { return release(context().pinned, memory); }

// Pinned memory is read or written when the copy runs. Pageable memory is read before the call returns, and a
// copy into it blocks.
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return call([&] {
    if (bytes == 0) return;
    const auto is_pageable = [&](const void* address, bool is_on_device) {
      if (!is_on_device && context().device.holds(address))
        throw Fault(cudaErrorInvalidValue, "device memory was given as host memory");
      if (!is_on_device && !context().pinned.holds(address)) return true;
      (is_on_device ? context().device : context().pinned).require(address, bytes);
      return false;
    };
    const bool blocks = is_pageable(to, kind != cudaMemcpyDeviceToHost);
    if (is_pageable(from, kind != cudaMemcpyHostToDevice)) {
      const auto* first = static_cast<const std::byte*>(from);
      submit(stream, {Kind::copy,
                      [=, staged = Bytes(first, first + bytes)] { std::memcpy(to, staged.data(), bytes); }});
    } else {
      submit(stream, {Kind::copy, [=] { std::memcpy(to, from, bytes); }});
    }
    if (blocks) context().streams.finish(*stream);
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  return call([&] { *stream = context().streams.create(); });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return clean_up([&] {
    context().streams.destroy(stream);
    if (context().streams.empty()) context().sticky.reset();
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return call([&] {
    if (stream != cudaStreamLegacy) context().streams.finish(context().streams.find(stream));
  });
}

// It waits for the record that is the event's latest now, whatever is recorded later.
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return call([&] {
    if (event->marker) submit(stream, {.kind = Kind::wait, .marker = event->marker});
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, cudaEventDefault); }

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return call([&] { *event = new CUevent_st{(flags & cudaEventDisableTiming) == 0}; });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return clean_up([&] { delete event; });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return call([&] {
    const auto marker = std::make_shared<Marker>(Marker{stream});
    submit(stream, {.kind = Kind::record, .marker = marker});
    event->marker = marker;
  });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  bool is_done = true;
  const cudaError_t status = call([&] {
    if (!event->marker) return;
    if (++event->marker->queries >= kQueriesUntilDone) context().streams.reach(*event->marker);
    is_done = event->marker->reached.has_value();
  });
  return status == cudaSuccess && !is_done ? cudaErrorNotReady : status;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return call([&] {
    if (event->marker) context().streams.reach(*event->marker);
  });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t from, cudaEvent_t to) {
  return call([&] {
    for (const CUevent_st* event : {from, to}) {
      if (!event->marker || !event->is_timed)
        throw Fault(cudaErrorInvalidResourceHandle, "the event holds no time");
      if (!event->marker->reached) throw Fault(cudaErrorNotReady, "the event has not been reached");
    }
    *milliseconds =
        std::chrono::duration<float, std::milli>(*to->marker->reached - *from->marker->reached).count();
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  return call([&] { *attributes = {static_cast<int>(kernel_at(function).launch_bound)}; });
}

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                             std::size_t shared_bytes, cudaStream_t stream) {
  return call([&] {
    const HostKernel& kernel = kernel_at(function);
    if (shared_bytes > 0) throw Fault(cudaErrorNotSupported, "the stand-in has no dynamic shared memory");
    check_launch_limits(kernel, grid, block);
    submit(stream, {Kind::kernel, [&kernel, grid, block, copies = copy_arguments(kernel, arguments)] {
                      run_kernel(kernel, grid, block, copies);
                    }});
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, void (*function)(void*), void* argument) {
  return call([&] { submit(stream, {Kind::kernel, [=] { function(argument); }}); });
}

}  // namespace phaselens::standin
