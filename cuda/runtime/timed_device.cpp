#include "cuda/runtime/timed_device.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "cuda/runtime/probe_module.h"

namespace phaselens {
namespace {

const Activity kAllocate{Phase::setup, "device", "allocate"};
const Activity kCalibrate{Phase::setup, "device", "calibrate timer"};
const Activity kWait{Phase::sync, "device", "wait for device"};
const Activity kWaitForUpload{Phase::sync, "device", "wait for upload"};
const Activity kRefreshAnchor{Phase::host, "device", "align clocks"};
const Label kStartCopy = "start copy";
const std::array kStreamLanes{Lane{"copy stream", LaneKind::device},
                              Lane{"compute stream", LaneKind::device}};

// At 100 parts per million, clocks drift 25 microseconds in this time.
constexpr Nanoseconds kAnchorLifetime = 250'000'000;
// PoCL compiles a kernel once for grids below this many threads, and again for larger ones.
constexpr int kLargeGridThreads = 65536;

// With pageable memory the call is a blocking copy: the driver moves the bytes before it returns.
Activity start_copy(Label stage, bool is_pageable) {
  return {is_pageable ? Phase::sync : Phase::host, stage, kStartCopy, Action::launch_copy, is_pageable};
}

}  // namespace

std::size_t Traffic::total() const {
  return bytes + bytes_per_item * std::accumulate(item_counts.begin(), item_counts.end(), std::size_t{0});
}

TimedDevice::TimedDevice(std::unique_ptr<Device> device) : device_(std::move(device)), pool_(*device_) {}

void TimedDevice::begin_run(Recorder& recorder, const PipelineParams& params) {
  blocks_launches_ = params.blocking_launches;
  slots_ = params.in_flight;
  launching_slot_ = 0;
  finished_slot_ = slots_ - 1;
  step_ends_.clear();
  recorder_ = &recorder;
  recorder.describe_device(info(), 0);
  const ScopedSpan span(recorder, kCalibrate);
  if (!timer_floor_) measure_timer_floor();
  recorder.describe_device(info(), *timer_floor_);
  anchor_ = ClockAnchor::take(*device_, 5);
}

void TimedDevice::end_run() noexcept {
  try {
    device_->wait(Stream::copy);
    device_->wait(Stream::compute);
    collect(last_correlation_);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the run has its own failure to report
  }
  for (const Pending& work : pending_) {
    if (work.event.handle != nullptr) device_->retire(work.event);
  }
  pending_.clear();
  recorder_ = nullptr;
}

Buffer TimedDevice::acquire(MemoryKind kind, std::size_t bytes) {
  if (Buffer idle = pool_.reuse(kind, bytes); idle.size() > 0) return idle;
  ScopedSpan span(*recorder_, kAllocate);
  span.set_bytes(bytes);
  return pool_.allocate(kind, bytes);
}

void TimedDevice::reserve(Buffer& buffer, std::size_t bytes, MemoryKind kind) {
  if (buffer.size() >= bytes) return;
  if (buffer.size() > 0 && !pending_.empty()) synchronize();
  buffer = {};
  buffer = acquire(kind, bytes);
}

Nanoseconds TimedDevice::run_untimed(KernelHandle kernel, Grid grid,
                                     std::span<const KernelArgument> arguments) {
  const DeviceEvent event = device_->launch(Stream::compute, kernel, grid, arguments);
  device_->wait(Stream::compute);
  const Interval ran = device_->poll(event).value_or(Interval{});
  device_->retire(event);
  return ran.end - ran.start;
}

void TimedDevice::measure_timer_floor() {
  const KernelHandle nothing = device_->load(probe_module(), "do_nothing");
  const DeviceMemory none;
  std::array<Nanoseconds, 15> readings{};
  for (Nanoseconds& reading : readings) reading = run_untimed(nothing, {1, 1, 32}, pack(none));
  std::ranges::sort(readings);
  timer_floor_ = readings[readings.size() / 2];
}

KernelHandle TimedDevice::load_warm(const KernelModule& module, std::string_view name, int threads,
                                    Label stage, std::span<const KernelArgument> zeros) {
  std::string key = std::string(module.name) + '.' + std::string(name);
  if (const auto known = kernels_.find(key); known != kernels_.end()) return known->second;
  const ScopedSpan span(*recorder_,
                        {Phase::setup, stage, Label("compile " + std::string(name)), Action::compile});
  const KernelHandle kernel = device_->load(module, name);
  run_untimed(kernel, {1, 1, threads}, zeros);
  run_untimed(kernel, {kLargeGridThreads / threads + 1, 1, threads}, zeros);
  return kernels_.emplace(std::move(key), kernel).first->second;
}

template <class Submit>
std::uint64_t TimedDevice::submit(Stream stream, const Activity& on_host, const Activity& on_device, int step,
                                  const Traffic& traffic, const Submit& call) {
  const Nanoseconds before = host_now();
  const DeviceEvent event = call();
  const Interval called = event.call.value_or(Interval{before, host_now()});
  Span launch = make_span(driver_lane(), on_host, step, called.start, called.end);
  Span work = make_span(kStreamLanes[static_cast<std::size_t>(stream)], on_device, step, called.start, 0);
  work.correlation = launch.correlation = ++last_correlation_;
  pending_.push_back({event, work, traffic});
  if (stream == Stream::compute) last_computing_ = last_correlation_;
  if (blocks_launches_ && on_host.action == Action::launch_kernel) {
    {
      const ScopedSpan wait(*recorder_, kWait);
      device_->wait(stream);
    }
    launch.end = host_now();
  }
  recorder_->add(launch);
  return last_correlation_;
}

void TimedDevice::launch_packed(KernelHandle kernel, Grid grid, const Traffic& traffic,
                                std::span<const KernelArgument> arguments, const Activity& on_host,
                                const Activity& on_device) {
  if (grid.blocks_x == 0 || grid.blocks_y == 0) return;
  submit(Stream::compute, on_host, on_device, recorder_->current_step(), traffic,
         [&] { return device_->launch(Stream::compute, kernel, grid, arguments); });
}

void TimedDevice::enqueue(Label stage, Label name, const std::function<void()>& launch) {
  submit(Stream::compute,
         {Phase::host, stage, Label("launch " + std::string(name.text())), Action::launch_kernel},
         {Phase::kernel, stage, name}, recorder_->current_step(), {},
         [&] { return device_->enqueue(Stream::compute, launch); });
}

void TimedDevice::upload(const Buffer& to, const Buffer& from, std::size_t bytes, Label stage, Label name) {
  if (bytes == 0) return;
  const bool pageable = from.kind() == MemoryKind::pageable;
  submit(Stream::compute, start_copy(stage, pageable),
         {Phase::transfer, stage, name, Action::upload, pageable}, recorder_->current_step(), {bytes},
         [&] { return device_->upload(Stream::compute, to.device(), from.host<void>(), bytes); });
}

std::uint64_t TimedDevice::download(const Buffer& to, const Buffer& from, std::size_t bytes, Label stage,
                                    Label name) {
  return download(to, from.device(), bytes, stage, name);
}

std::uint64_t TimedDevice::download(const Buffer& to, DeviceMemory from, std::size_t bytes, Label stage,
                                    Label name) {
  if (bytes == 0) return 0;
  const bool pageable = to.kind() == MemoryKind::pageable;
  return submit(Stream::compute, start_copy(stage, pageable),
                {Phase::transfer, stage, name, Action::download, pageable}, recorder_->current_step(),
                {bytes}, [&] { return device_->download(Stream::compute, to.host<void>(), from, bytes); });
}

std::uint64_t TimedDevice::upload_ahead(const Buffer& to, const Buffer& from, std::size_t bytes, int step,
                                        Label stage, Label name) {
  const bool pageable = from.kind() == MemoryKind::pageable;
  return submit(Stream::copy, start_copy(stage, pageable),
                {Phase::transfer, stage, name, Action::upload, pageable}, step, {bytes},
                [&] { return device_->upload(Stream::copy, to.device(), from.host<void>(), bytes); });
}

// Null once it has been seen to be done.
const DeviceEvent* TimedDevice::event_of(std::uint64_t operation) const {
  const auto work =
      std::ranges::find(pending_, operation, [](const Pending& p) { return p.span.correlation; });
  return work != pending_.end() ? &work->event : nullptr;
}

void TimedDevice::compute_after(std::uint64_t upload) {
  if (const DeviceEvent* event = event_of(upload)) device_->order_after(Stream::compute, *event);
  last_awaited_upload_ = upload;
}

void TimedDevice::synchronize() {
  {
    const ScopedSpan span(*recorder_, kWait);
    device_->wait(Stream::compute);
  }
  collect(last_correlation_);
}

void TimedDevice::wait_for(std::uint64_t download) {
  const ScopedSpan span(*recorder_, kWait);
  if (const DeviceEvent* event = event_of(download)) device_->wait_for(*event);
}

void TimedDevice::end_step() {
  // A step that launches nothing is done when its frame has arrived.
  step_ends_.push_back(std::max(last_computing_, last_awaited_upload_));
  launching_slot_ = (launching_slot_ + 1) % slots_;
}

void TimedDevice::finish_step() {
  finished_slot_ = (finished_slot_ + 1) % slots_;
  const std::uint64_t end = step_ends_.front();
  step_ends_.pop_front();
  if (step_ends_.empty()) {
    synchronize();
    return;
  }
  wait_for(end);
  collect(end);
}

void TimedDevice::refresh_anchor_if_due() {
  if (!recorder_->keeps_spans() || host_now() - anchor_.taken_at < kAnchorLifetime) return;
  {
    const ScopedSpan span(*recorder_, kWaitForUpload);
    device_->wait(Stream::copy);
    device_->wait(Stream::compute);
  }
  collect(last_correlation_);
  const ScopedSpan span(*recorder_, kRefreshAnchor);
  anchor_ = ClockAnchor::take(*device_, 3);
}

void TimedDevice::collect(std::uint64_t done_through) {
  for (Pending& work : pending_) {
    // Its counts may still be on their way.
    if (!work.traffic.item_counts.empty() && work.span.correlation > done_through) continue;
    const std::optional<Interval> on_device = work.event.handle ? device_->poll(work.event) : std::nullopt;
    if (!on_device) continue;
    // Work cannot start before its launch or end after it is seen done, whatever the anchor's error.
    const Interval ran = anchor_.to_host(*on_device);
    const Nanoseconds duration = std::max<Nanoseconds>(0, ran.end - ran.start);
    work.span.start = std::max(work.span.start, std::min(ran.start, host_now() - duration));
    work.span.end = work.span.start + duration;
    work.span.bytes = static_cast<std::int64_t>(work.traffic.total());
    recorder_->add(work.span);
    device_->retire(std::exchange(work.event, {}));
  }
  std::erase_if(pending_, [](const Pending& work) { return work.event.handle == nullptr; });
}

}  // namespace phaselens
