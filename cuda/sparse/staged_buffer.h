#pragma once

#include <algorithm>

#include "cuda/runtime/per_step.h"

namespace phaselens {

// Values on the device, with pinned host memory to copy them through for each frame in flight.
template <class Value>
class StagedBuffer {
 public:
  StagedBuffer() = default;
  // Without `is_copied` there is no host side.
  StagedBuffer(TimedDevice& device, std::size_t count, bool is_copied = true)
      : device_(&device),
        count_(count),
        on_device_(device.acquire(MemoryKind::device, count * sizeof(Value))) {
    if (is_copied) reserve(device, on_host_.emplace(device), count * sizeof(Value));
  }
  // For what is uploaded once.
  StagedBuffer(TimedDevice& device, const std::vector<Value>& values, Label name)
      : StagedBuffer(device, values.size()) {
    for (const Buffer& copy : on_host_->all()) std::ranges::copy(values, copy.host<Value>());
    upload(name);
  }

  DeviceMemory device() const { return on_device_.device(); }
  // For the step that is being launched, and as the step finished last has left it.
  std::span<Value> host() const { return on_host_ ? values_in(on_host_->launching()) : std::span<Value>(); }
  std::span<Value> finished() const {
    return on_host_ ? values_in(on_host_->finished()) : std::span<Value>();
  }

  void upload(Label name) const {
    device_->upload(on_device_, on_host_->launching(), count_ * sizeof(Value), stage(), name);
  }
  void download(Label name) const { download(name, count_); }
  void download(Label name, std::size_t count) const {
    device_->download(on_host_->launching(), on_device_, count * sizeof(Value), stage(), name);
  }

 private:
  std::span<Value> values_in(const Buffer& buffer) const { return {buffer.host<Value>(), count_}; }

  static Label stage() {
    static const Label label = "sparse";
    return label;
  }

  TimedDevice* device_ = nullptr;
  std::size_t count_ = 0;
  Buffer on_device_;
  std::optional<PerStep<Buffer>> on_host_;
};

}  // namespace phaselens
