#include "cuda/runtime/memory_rate.h"

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "cuda/runtime/buffer_pool.h"
#include "cuda/runtime/probe_module.h"

namespace phaselens {

double finish_timed(Device& device, DeviceEvent event) {
  device.wait(Stream::compute);
  const Interval ran = device.poll(event).value();
  device.retire(event);
  return to_milliseconds(ran.end - ran.start);
}

double best_rate(Device& device, std::size_t bytes, const std::function<DeviceEvent()>& start) {
  constexpr int kTries = 6;
  double least = INFINITY;
  for (int i = 0; i < kTries; ++i) least = std::min(least, finish_timed(device, start()));
  return 1000 * static_cast<double>(bytes) / least;
}

double copy_kernel_rate(Device& device, DeviceMemory from, DeviceMemory to) {
  constexpr int kThreads = 256;
  constexpr std::size_t kBytesPerThread = 16;
  const KernelHandle copy = device.load(probe_module(), "copy_memory");
  const std::array<KernelArgument, 2> arguments{{{&from, sizeof from}, {&to, sizeof to}}};
  const Grid grid{kMemoryRateBytes / kBytesPerThread / kThreads, 1, kThreads};
  return best_rate(device, 2 * kMemoryRateBytes,
                   [&] { return device.launch(Stream::compute, copy, grid, arguments); });
}

double measure_memory_rate(Device& device) try {
  BufferPool pool(device);
  const Buffer from = pool.allocate(MemoryKind::device, kMemoryRateBytes);
  const Buffer to = pool.allocate(MemoryKind::device, kMemoryRateBytes);
  return copy_kernel_rate(device, from.device(), to.device());
} catch (const Error&) {
  return 0;
}

}  // namespace phaselens
