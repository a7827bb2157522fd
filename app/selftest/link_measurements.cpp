#include "app/selftest/link_measurements.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/base/text.h"
#include "cuda/runtime/buffer_pool.h"
#include "cuda/runtime/memory_rate.h"
#include "cuda/runtime/probe_module.h"

namespace phaselens {
namespace {

double milliseconds_of(Interval interval) { return to_milliseconds(interval.end - interval.start); }

Outcome measure_copies(Device& device, MemoryKind kind) {
  constexpr std::size_t kBytes = 32 << 20;
  BufferPool pool(device);
  const Buffer on_host = pool.allocate(kind, kBytes);
  const Buffer on_device = pool.allocate(MemoryKind::device, kBytes);
  std::fill_n(on_host.host<std::uint8_t>(), kBytes, 1);
  const double up = best_rate(device, kBytes, [&] {
    return device.upload(Stream::compute, on_device.device(), on_host.host<void>(), kBytes);
  });
  const double down = best_rate(device, kBytes, [&] {
    return device.download(Stream::compute, on_host.host<void>(), on_device.device(), kBytes);
  });
  return {std::isfinite(up + down), fmt::format("{}/s up, {}/s down", format_bytes(up), format_bytes(down))};
}

Outcome measure_memory(Device& device, DeviceLimits& limits) {
  constexpr std::size_t kBytes = kMemoryRateBytes;
  constexpr std::size_t kWords = kBytes / sizeof(int);
  BufferPool pool(device);
  const Buffer from = pool.allocate(MemoryKind::device, kBytes);
  const Buffer to = pool.allocate(MemoryKind::device, kBytes);
  std::vector<int> words(kWords);
  std::iota(words.begin(), words.end(), 0);
  finish_timed(device, device.upload(Stream::compute, from.device(), words.data(), kBytes));

  const double rate = copy_kernel_rate(device, from.device(), to.device());

  std::ranges::fill(words, -1);
  finish_timed(device, device.download(Stream::compute, words.data(), to.device(), kBytes));
  if (!std::ranges::all_of(words, [&](const int& word) { return word == &word - words.data(); }))
    return {false, "a kernel's copy differs from its source"};
  limits.bytes_per_second = rate;
  return {true, fmt::format("{}/s, reads and writes together", format_bytes(rate))};
}

Outcome measure_launches(Device& device, DeviceLimits& limits) {
  constexpr int kLaunches = 101;
  const KernelHandle nothing = device.load(probe_module(), "do_nothing");
  const DeviceMemory none;
  const std::array<KernelArgument, 1> arguments{{{&none, sizeof none}}};
  std::vector<double> calls;
  std::vector<double> round_trips;
  std::vector<double> events;
  for (int i = 0; i < kLaunches; ++i) {
    const Nanoseconds before = host_now();
    const DeviceEvent event = device.launch(Stream::compute, nothing, {1, 1, 32}, arguments);
    calls.push_back(milliseconds_of({before, host_now()}));
    device.wait(Stream::compute);
    round_trips.push_back(milliseconds_of({before, host_now()}));
    events.push_back(finish_timed(device, event));
  }
  const double round_trip = describe(round_trips).median;
  const double by_events = describe(events).median;
  limits.launch_ms = by_events;
  return {by_events <= round_trip,
          fmt::format("{} to return, {} until done, {} by events", format_duration(describe(calls).median),
                      format_duration(round_trip), format_duration(by_events))};
}

}  // namespace

DeviceLimits measure_link(DeviceSubject& device, Checklist& checklist) {
  DeviceLimits limits;
  checklist.check("bandwidth, pinned",
                  [&] { return measure_copies(*device.open_device(), MemoryKind::pinned); });
  checklist.check("bandwidth, pageable",
                  [&] { return measure_copies(*device.open_device(), MemoryKind::pageable); });
  checklist.check("bandwidth, on the device", [&] { return measure_memory(*device.open_device(), limits); });
  checklist.check("latency of an empty launch",
                  [&] { return measure_launches(*device.open_device(), limits); });
  checklist.set_bandwidth(limits.bytes_per_second);
  return limits;
}

}  // namespace phaselens
