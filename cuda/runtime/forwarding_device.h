#pragma once

#include <memory>

#include "cuda/runtime/device.h"

namespace phaselens {

// Hands every call to another device, for classes that watch some of them.
class ForwardingDevice : public Device {
 public:
  explicit ForwardingDevice(std::unique_ptr<Device> real) : real_(std::move(real)) {}

  const DeviceInfo& info() const override { return real_->info(); }

  DeviceMemory allocate(std::size_t bytes) override { return real_->allocate(bytes); }
  void release(DeviceMemory memory) noexcept override { real_->release(memory); }
  void* allocate_pinned(std::size_t bytes) override { return real_->allocate_pinned(bytes); }
  void release_pinned(void* memory) noexcept override { real_->release_pinned(memory); }

  KernelHandle load(const KernelModule& module, std::string_view name) override {
    return real_->load(module, name);
  }

  DeviceEvent upload(Stream stream, DeviceMemory to, const void* from, std::size_t bytes) override {
    return real_->upload(stream, to, from, bytes);
  }
  DeviceEvent download(Stream stream, void* to, DeviceMemory from, std::size_t bytes) override {
    return real_->download(stream, to, from, bytes);
  }
  DeviceEvent launch(Stream stream, KernelHandle kernel, Grid grid,
                     std::span<const KernelArgument> arguments) override {
    return real_->launch(stream, kernel, grid, arguments);
  }
  DeviceEvent enqueue(Stream stream, const std::function<void()>& submit) override {
    return real_->enqueue(stream, submit);
  }

  void order_after(Stream stream, DeviceEvent event) override { real_->order_after(stream, event); }
  void wait(Stream stream) override { real_->wait(stream); }
  void wait_for(DeviceEvent event) override { real_->wait_for(event); }
  std::optional<Interval> poll(DeviceEvent event) override { return real_->poll(event); }
  void retire(DeviceEvent event) noexcept override { real_->retire(event); }
  ClockSample sample_clock() override { return real_->sample_clock(); }
  std::optional<NvdecTarget> nvdec_target() override { return real_->nvdec_target(); }
  std::string pci_bus_id() const override { return real_->pci_bus_id(); }
  void* cuda_stream() const override { return real_->cuda_stream(); }

 private:
  std::unique_ptr<Device> real_;
};

}  // namespace phaselens
