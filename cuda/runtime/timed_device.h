#pragma once

#include <deque>
#include <tuple>

#include "core/pipeline/pipeline_params.h"
#include "core/profile/recorder.h"
#include "cuda/runtime/buffer_pool.h"
#include "cuda/runtime/clock_anchor.h"

namespace phaselens {

// A loaded and warmed kernel whose parameters are `Arguments`.
template <class... Arguments>
struct Kernel {
  KernelHandle handle;
  int threads = 0;
  Activity on_device;
  Activity on_host;
};

// The least that a launch must read and write, with each byte counted once each way.
struct Traffic {
  std::size_t bytes = 0;
  std::size_t bytes_per_item = 0;
  // Counts from the device, which have come back when the step is finished. Their sum is the items.
  std::span<const int> item_counts = {};

  std::size_t total() const;
};

struct Blocks {
  int x = 1;
  int y = 1;
  Traffic traffic = {};

  Blocks moving(std::size_t bytes, std::size_t bytes_per_item = 0,
                std::span<const int> item_counts = {}) const {
    return {x, y, {bytes, bytes_per_item, item_counts}};
  }
};

// What operators launch through. Each call becomes a host span, and each piece of device work a device
// span, collected later without blocking.
class TimedDevice {
 public:
  explicit TimedDevice(std::unique_ptr<Device> device);

  const DeviceInfo& info() const { return device_->info(); }
  std::optional<NvdecTarget> nvdec_target() { return device_->nvdec_target(); }
  Recorder& recorder() const { return *recorder_; }

  void begin_run(Recorder& recorder, const PipelineParams& params = {});
  void end_run() noexcept;

  // A setup span, unless the pool has one to spare.
  Buffer acquire(MemoryKind kind, std::size_t bytes);
  // Replaces a buffer that is too small, once no queued work can be using it.
  void reserve(Buffer& buffer, std::size_t bytes, MemoryKind kind = MemoryKind::device);

  // The first time, compiles and warms the kernel inside a setup span.
  template <class... Arguments>
  void load(Kernel<Arguments...>& kernel, const KernelModule& module, std::string_view name, int threads,
            Label stage) {
    const std::tuple<Arguments...> zeros{};
    kernel.handle = std::apply(
        [&](const auto&... zero) { return load_warm(module, name, threads, stage, pack(zero...)); }, zeros);
    kernel.threads = threads;
    kernel.on_device = {Phase::kernel, stage, name};
    kernel.on_host = {Phase::host, stage, Label("launch " + std::string(name)), Action::launch_kernel};
  }

  // Kernels, and the copies below, go to the compute stream and belong to the step in progress.
  template <class... Arguments>
  void launch(const Kernel<Arguments...>& kernel, Blocks blocks,
              const std::type_identity_t<Arguments>&... arguments) {
    launch_packed(kernel.handle, {blocks.x, blocks.y, kernel.threads}, blocks.traffic, pack(arguments...),
                  kernel.on_host, kernel.on_device);
  }
  void upload(const Buffer& to, const Buffer& from, std::size_t bytes, Label stage, Label name);
  // The result is for wait_for.
  std::uint64_t download(const Buffer& to, const Buffer& from, std::size_t bytes, Label stage, Label name);
  std::uint64_t download(const Buffer& to, DeviceMemory from, std::size_t bytes, Label stage, Label name);
  // As CudaQueue::enqueue.
  void enqueue(Label stage, Label name, const std::function<void()>& launch);

  // Uploads on the copy stream, for a step that may not have begun. The result is for compute_after.
  std::uint64_t upload_ahead(const Buffer& to, const Buffer& from, std::size_t bytes, int step, Label stage,
                             Label name);
  void compute_after(std::uint64_t upload);

  // Blocks until the compute stream is empty, inside a sync span, and records what has finished.
  void synchronize();
  // Blocks, inside a sync span, until that download is done. Later work goes on meanwhile.
  void wait_for(std::uint64_t download);

  // As Backend's.
  void end_step();
  void finish_step();
  // Each frame in flight has a slot, for PerStep.
  int slots() const { return slots_; }
  int launching_slot() const { return launching_slot_; }
  int finished_slot() const { return finished_slot_; }

  // Keeps device spans from drifting during a long run. Call it between steps.
  void refresh_anchor_if_due();

 private:
  struct Pending {
    DeviceEvent event;
    Span span;  // starts when the call that launched it did
    Traffic traffic;
  };

  template <class... Arguments>
  static std::array<KernelArgument, sizeof...(Arguments)> pack(const Arguments&... arguments) {
    return {KernelArgument{&arguments, sizeof arguments}...};
  }

  KernelHandle load_warm(const KernelModule& module, std::string_view name, int threads, Label stage,
                         std::span<const KernelArgument> zeros);
  void launch_packed(KernelHandle kernel, Grid grid, const Traffic& traffic,
                     std::span<const KernelArgument> arguments, const Activity& on_host,
                     const Activity& on_device);
  template <class Submit>
  std::uint64_t submit(Stream stream, const Activity& on_host, const Activity& on_device, int step,
                       const Traffic& traffic, const Submit& call);
  Nanoseconds run_untimed(KernelHandle kernel, Grid grid, std::span<const KernelArgument> arguments);
  const DeviceEvent* event_of(std::uint64_t operation) const;
  void measure_timer_floor();
  void collect(std::uint64_t done_through);

  std::unique_ptr<Device> device_;
  BufferPool pool_;
  std::map<std::string, KernelHandle, std::less<>> kernels_;
  Recorder* recorder_ = nullptr;
  bool blocks_launches_ = false;
  ClockAnchor anchor_;
  std::optional<Nanoseconds> timer_floor_;
  std::vector<Pending> pending_;
  std::uint64_t last_correlation_ = 0;
  std::uint64_t last_computing_ = 0;
  std::uint64_t last_awaited_upload_ = 0;
  // The last operation in the compute stream of each step that has ended and is not finished.
  std::deque<std::uint64_t> step_ends_;
  int slots_ = 1;
  int launching_slot_ = 0;
  int finished_slot_ = 0;
};

}  // namespace phaselens
