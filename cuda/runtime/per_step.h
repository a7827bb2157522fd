#pragma once

#include "cuda/runtime/timed_device.h"

namespace phaselens {

// What the host needs once for each frame in flight: memory that a copy is still using, or facts about a
// frame that wait for its results. Device memory needs no such care, since the compute stream keeps its
// order.
template <class Item>
class PerStep {
 public:
  explicit PerStep(const TimedDevice& device) : device_(&device), items_(device.slots()) {}

  // Of the step that is being launched.
  Item& launching() { return items_[device_->launching_slot()]; }
  const Item& launching() const { return items_[device_->launching_slot()]; }
  // Of the step that was finished last.
  const Item& finished() const { return items_[device_->finished_slot()]; }

  std::span<Item> all() { return items_; }

 private:
  const TimedDevice* device_;
  std::vector<Item> items_;
};

// Gives the launching step's host memory. The first call makes every step's, so that no warm step allocates.
inline Buffer& reserve(TimedDevice& device, PerStep<Buffer>& buffers, std::size_t bytes,
                       MemoryKind kind = MemoryKind::pinned) {
  for (Buffer& buffer : buffers.all()) {
    if (buffer.size() == 0 || &buffer == &buffers.launching()) device.reserve(buffer, bytes, kind);
  }
  return buffers.launching();
}

}  // namespace phaselens
