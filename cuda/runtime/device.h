#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "core/base/surface.h"
#include "core/profile/attribution.h"

namespace phaselens {

// A buffer on a device: a CUDA pointer or an OpenCL memory object. It is passed to kernels as it is.
struct DeviceMemory {
  void* handle = nullptr;
};

struct KernelEntry {
  std::string_view name;
  const void* cuda_function = nullptr;  // null in a build without nvcc
};

// One .cu file: its text for OpenCL, and what nvcc made of it. The build generates these.
struct KernelModule {
  std::string_view name;
  std::string_view source;
  std::span<const KernelEntry> kernels;
};

std::vector<const KernelModule*> all_kernel_modules();

struct KernelHandle {
  const void* handle = nullptr;
};

struct KernelArgument {
  const void* value = nullptr;
  std::size_t size = 0;
};

struct Grid {
  int blocks_x = 1;
  int blocks_y = 1;
  int threads = 1;
};

enum class Stream : std::uint8_t { copy, compute };

// A submitted operation, until it is retired.
struct DeviceEvent {
  void* handle = nullptr;
  // On the host's clock, the call that submitted it, where timing the operation takes further calls.
  std::optional<Interval> call = {};
};

// A reading of the device's clock, taken at some instant between two readings of the host's.
struct ClockSample {
  Nanoseconds host_before = 0;
  Nanoseconds host_after = 0;
  Nanoseconds device = 0;
};

// All that launch code needs from CUDA or OpenCL. One thread uses it. Failures throw Error.
class Device {
 public:
  virtual ~Device() = default;

  virtual const DeviceInfo& info() const = 0;

  virtual DeviceMemory allocate(std::size_t bytes) = 0;
  virtual void release(DeviceMemory memory) noexcept = 0;
  virtual void* allocate_pinned(std::size_t bytes) = 0;
  virtual void release_pinned(void* memory) noexcept = 0;

  // May compile. The handle lasts as long as the device.
  virtual KernelHandle load(const KernelModule& module, std::string_view name) = 0;

  // These start work in stream order and return. Host memory must stay untouched until the work is done.
  virtual DeviceEvent upload(Stream stream, DeviceMemory to, const void* from, std::size_t bytes) = 0;
  virtual DeviceEvent download(Stream stream, void* to, DeviceMemory from, std::size_t bytes) = 0;
  virtual DeviceEvent launch(Stream stream, KernelHandle kernel, Grid grid,
                             std::span<const KernelArgument> arguments) = 0;

  // Times as one operation whatever another library puts into the stream. Only with a cuda_stream.
  virtual DeviceEvent enqueue(Stream /*stream*/, const std::function<void()>& /*submit*/) { return {}; }

  // Holds the stream's later work back until the operation is done, without blocking the host.
  virtual void order_after(Stream stream, DeviceEvent event) = 0;
  // Blocks until the stream is empty.
  virtual void wait(Stream stream) = 0;
  // Blocks until the operation is done.
  virtual void wait_for(DeviceEvent event) = 0;

  // When the operation ran, on the device's clock; nothing while it is unfinished. Never blocks.
  virtual std::optional<Interval> poll(DeviceEvent event) = 0;
  virtual void retire(DeviceEvent event) noexcept = 0;

  // Only when both streams are empty and every event has been polled.
  virtual ClockSample sample_clock() = 0;

  virtual std::optional<NvdecTarget> nvdec_target() { return std::nullopt; }
  // By which NVML knows a CUDA device; otherwise empty.
  virtual std::string pci_bus_id() const { return {}; }
  // The compute stream, if it is a cudaStream_t.
  virtual void* cuda_stream() const { return nullptr; }
};

}  // namespace phaselens
