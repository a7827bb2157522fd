#include "app/selftest/runtime_checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/base/text.h"
#include "cuda/runtime/buffer_pool.h"
#include "cuda/runtime/clock_anchor.h"
#include "cuda/runtime/probe_module.h"

namespace phaselens {
namespace {

Outcome check_copies(Device& device, std::size_t count) {
  const std::size_t bytes = count * sizeof(int);
  BufferPool pool(device);
  const Buffer sent = pool.allocate(MemoryKind::pinned, bytes);
  const Buffer received = pool.allocate(MemoryKind::pinned, bytes);
  const Buffer on_device = pool.allocate(MemoryKind::device, bytes);
  std::iota(sent.host<int>(), sent.host<int>() + count, 7);
  std::fill_n(received.host<int>(), count, 0);

  const DeviceEvent up = device.upload(Stream::copy, on_device.device(), sent.host<int>(), bytes);
  device.order_after(Stream::compute, up);
  const DeviceEvent down = device.download(Stream::compute, received.host<int>(), on_device.device(), bytes);
  device.wait(Stream::compute);
  device.wait(Stream::copy);
  device.retire(up);
  device.retire(down);
  const bool same = std::equal(sent.host<int>(), sent.host<int>() + count, received.host<int>());
  return {same, fmt::format("{} bytes came back {}", bytes, same ? "unchanged" : "changed")};
}

struct TimedLaunch {
  Interval stopwatch;
  Interval events;  // on the host's clock
  Nanoseconds tolerance;
};

TimedLaunch time_spin(Device& device, KernelHandle spin, DeviceMemory out, int rounds) {
  const ClockAnchor anchor = ClockAnchor::take(device, 5);
  const std::array<KernelArgument, 2> arguments{{{&out, sizeof out}, {&rounds, sizeof rounds}}};
  const Nanoseconds before = host_now();
  const DeviceEvent event = device.launch(Stream::compute, spin, {1, 1, 32}, arguments);
  device.wait(Stream::compute);
  const Nanoseconds after = host_now();
  const Interval events = anchor.to_host(device.poll(event).value());
  device.retire(event);
  // The anchor's own error, and a thousandth for drift.
  return {{before, after}, events, anchor.uncertainty + (after - anchor.taken_at) / 1000 + 20'000};
}

// Events must lie inside a stopwatch around the same kernel, and fill nearly all of it.
Outcome check_event_times(Device& device) {
  constexpr Nanoseconds kLongEnough = 20'000'000;
  constexpr int kAttempts = 8;
  BufferPool pool(device);
  const Buffer out = pool.allocate(MemoryKind::device, 32 * sizeof(int));
  const KernelHandle spin = device.load(probe_module(), "spin_arithmetic");
  const auto length = [](Interval interval) { return interval.end - interval.start; };

  int rounds = 1000;
  time_spin(device, spin, out.device(), rounds);
  while (rounds < (1 << 27) && length(time_spin(device, spin, out.device(), rounds).events) < kLongEnough)
    rounds *= 4;

  // A busy host wakes late, which lengthens only the stopwatch, so the closest attempt counts.
  Outcome outcome;
  for (int attempt = 0; attempt < kAttempts && !outcome.passed; ++attempt) {
    const auto [stopwatch, events, tolerance] = time_spin(device, spin, out.device(), rounds);
    const bool inside =
        events.start >= stopwatch.start - tolerance && events.end <= stopwatch.end + tolerance;
    outcome = {
        inside && length(events) * 10 >= length(stopwatch) * 9,
        fmt::format("events {} {} a stopwatch of {}", format_duration(to_milliseconds(length(events))),
                    inside ? "inside" : "outside", format_duration(to_milliseconds(length(stopwatch))))};
    if (!inside) break;
  }
  return outcome;
}

}  // namespace

void check_runtime(DeviceSubject& device, bool small, Checklist& checklist) {
  checklist.check("copies across two streams",
                  [&] { return check_copies(*device.open_device(), small ? 256 : 1 << 22); });
  if (!small) checklist.check("event times", [&] { return check_event_times(*device.open_device()); });
}

}  // namespace phaselens
