#pragma once

#include "core/base/frame.h"
#include "core/pipeline/backend.h"
#include "cuda/runtime/timed_device.h"

namespace phaselens {

// A frame on the device: the Y plane, tightly packed, then U and V if they were asked for.
struct DeviceFrame {
  DeviceMemory planes;
  Size size;
  Size chroma_size;

  std::size_t bytes_with_color() const { return size.area() + 2 * chroma_size.area(); }
};

// The frames in flight, the one before them, and the next one on its way. Each is staged through host memory,
// unless a hardware decoder or an earlier stage has left it on the device.
class DeviceFrames {
 public:
  DeviceFrames(TimedDevice& device, MemoryKind staging)
      : device_(device), staging_(staging), slots_(device.slots() + 2) {}

  // These two are as Backend's.
  void send(const Frame& frame, int step, bool with_color, bool is_staged = false);
  Backend::Stager make_stager(bool with_color);
  // Makes the frame sent last the current one, and holds kernels back until it has arrived.
  void advance();

  const DeviceFrame& current() const { return slots_[current_].frame; }
  const Buffer& current_buffer() const { return slots_[current_].on_device; }
  // Holds nothing of use on a pass's first step.
  const DeviceFrame& previous() const { return slots_[slot_after(current_ + slots_.size() - 2)].frame; }

 private:
  struct Slot {
    Buffer staged;
    Buffer on_device;
    DeviceFrame frame;
    std::shared_ptr<const Surface> surface;  // to unpack, in place of an upload
    bool with_color = false;
  };

  std::size_t slot_after(std::size_t slot) const { return (slot + 1) % slots_.size(); }
  void reserve(Slot& slot, std::size_t bytes, bool is_uploaded);

  TimedDevice& device_;
  MemoryKind staging_;
  Kernel<DeviceMemory, DeviceMemory, portable::SurfaceLayout, DeviceMemory, int, int, int> unpack_;
  std::vector<Slot> slots_;
  std::size_t current_ = 0;
  bool has_next_ = false;
  std::uint64_t last_upload_ = 0;
};

// What a CUDA or OpenCL backend gives to the operators that it makes.
struct DeviceContext : MethodContext {
  static constexpr Family kFamily = Family::device;

  DeviceContext(TimedDevice& timed, MemoryKind staging)
      : MethodContext{kFamily}, device(timed), frames(timed, staging) {}

  auto call(const auto& make, const auto& job) const { return make(job, device, frames); }

  TimedDevice& device;
  DeviceFrames frames;
};

}  // namespace phaselens
