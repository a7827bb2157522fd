#include "cuda/device_backend.h"

#include "cuda/runtime/card_monitor.h"
#include "cuda/runtime/device_frames.h"
#include "cuda/runtime/memory_rate.h"
#include "cuda/runtime/nvtx_ranges.h"
#include "cuda/runtime/timed_cuda_queue.h"

namespace phaselens {
namespace {

class DeviceBackend final : public Backend {
 public:
  DeviceBackend(std::unique_ptr<Device> device, void* cuda_stream, const MethodRegistry& methods)
      : Backend(methods),
        bare_(*device),
        monitor_(device->pci_bus_id()),
        device_(std::move(device)),
        cuda_queue_(cuda_stream != nullptr ? make_timed_cuda_queue(device_, cuda_stream) : nullptr) {}

  const DeviceInfo& info() const override { return device_.info(); }

  NvdecTarget nvdec_target() override {
    std::optional<NvdecTarget> target = device_.nvdec_target();
    return target ? *std::move(target) : Backend::nvdec_target();
  }

  CudaQueue* cuda_queue() override { return cuda_queue_.get(); }

  double memory_rate() override {
    if (!memory_rate_) memory_rate_ = info().is_gpu ? measure_memory_rate(bare_) : 0;
    return *memory_rate_;
  }

  void begin_run(Recorder& recorder, const PipelineParams& params) override {
    device_.begin_run(recorder, params);
    staging_ = params.pinned_staging ? MemoryKind::pinned : MemoryKind::pageable;
    chosen_channel_ = 0;
    monitor_.start(recorder);
  }

  void end_run() noexcept override {
    device_.end_run();
    monitor_.stop();
    channels_.clear();
  }

  void choose_channel(int channel) override { chosen_channel_ = channel; }

  void send(const Frame& frame, int step, bool with_color, bool is_staged) override {
    context(0).frames.send(frame, step, with_color, is_staged);
  }

  Stager make_stager(bool with_color) override { return context(0).frames.make_stager(with_color); }

  void hand_on(int channel, const Frame& picture, bool with_color) override {
    DeviceFrames& frames = context(channel).frames;
    frames.send(picture, device_.recorder().current_step(), with_color);
    frames.advance();
  }

  void begin_step() override {
    device_.refresh_anchor_if_due();
    context(0).frames.advance();
  }

  void end_step() override { device_.end_step(); }
  void finish_step() override { device_.finish_step(); }
  void synchronize() override { device_.synchronize(); }

  void push_range(Label name) override { push_nvtx_range(name); }
  void pop_range() override { pop_nvtx_range(); }

 private:
  const MethodContext& method_context() override { return context(chosen_channel_); }

  DeviceContext& context(int channel) {
    return channels_.try_emplace(channel, device_, staging_).first->second;
  }

  Device& bare_;
  std::optional<double> memory_rate_;
  CardMonitor monitor_;
  TimedDevice device_;
  std::unique_ptr<CudaQueue> cuda_queue_;
  MemoryKind staging_ = MemoryKind::pinned;
  std::map<int, DeviceContext> channels_;
  int chosen_channel_ = 0;
};

}  // namespace

std::unique_ptr<Backend> make_device_backend(std::unique_ptr<Device> device, const MethodRegistry& methods) {
  void* cuda_stream = device->cuda_stream();
  return std::make_unique<DeviceBackend>(std::move(device), cuda_stream, methods);
}

}  // namespace phaselens
