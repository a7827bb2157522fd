#include "app/capture/opencl_commands.h"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

namespace phaselens::capture {
namespace {

constexpr std::size_t kMostPending = 100'000;

struct Command {
  cl_event event = nullptr;
  Event work;  // with the times of the call
  std::string name;
};

struct Device {
  std::uint32_t number = 0;
  bool is_gpu = false;
  // The host's clock less the device's.
  std::optional<std::int64_t> offset = {};
};

struct Queue {
  const cl_icd_dispatch* next = nullptr;
  Device* device = nullptr;
  std::deque<Command> pending = {};
};

struct State {
  std::mutex mutex;
  std::map<cl_device_id, Device> devices;
  // Only those with commands pending, whose events keep them alive.
  std::map<cl_command_queue, Queue> queues;
  std::map<cl_command_queue, std::uint32_t> queue_numbers;
  std::map<const char*, std::size_t> mapped;
  std::uint64_t last_correlation = std::uint64_t{1} << 32;  // past CUPTI's
};

// Never destroyed, since the program's threads may outlive our destructors. A forked child cannot use what
// its parent enqueued.
State*& state() {
  static State* one = [] {
    pthread_atfork(nullptr, nullptr, [] { state() = new State; });
    return new State;
  }();
  return one;
}

Device& device_of(const cl_icd_dispatch& next, cl_command_queue queue) {
  cl_device_id id = nullptr;
  next.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), static_cast<void*>(&id), nullptr);
  auto& devices = state()->devices;
  const auto [known, is_new] = devices.try_emplace(id, Device{static_cast<std::uint32_t>(devices.size())});
  if (is_new) {
    cl_device_type type = 0;
    std::array<char, 256> name{};
    next.clGetDeviceInfo(id, CL_DEVICE_TYPE, sizeof type, &type, nullptr);
    next.clGetDeviceInfo(id, CL_DEVICE_NAME, name.size() - 1, name.data(), nullptr);
    known->second.is_gpu = (type & CL_DEVICE_TYPE_CPU) == 0;
    note(Kind::attached, "OpenCL");
    note(known->second.is_gpu ? Kind::gpu_name : Kind::cpu_device_name, name.data());
  }
  return known->second;
}

bool is_mapped(const void* memory) {
  const auto* byte = static_cast<const char*>(memory);
  const auto after = state()->mapped.upper_bound(byte);
  return after != state()->mapped.begin() && byte < std::prev(after)->first + std::prev(after)->second;
}

// The device stamped it as queued at some instant of the call, which ties the two clocks.
void emit_complete(const Queue& queue, Command& command) {
  std::array<cl_ulong, 3> stamps{};
  const std::array<cl_profiling_info, 3> names{CL_PROFILING_COMMAND_QUEUED, CL_PROFILING_COMMAND_START,
                                               CL_PROFILING_COMMAND_END};
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (queue.next->clGetEventProfilingInfo(command.event, names[i], sizeof(cl_ulong), &stamps[i], nullptr) !=
        CL_SUCCESS) {
      emit({.kind = Kind::lost, .bytes = 1}, {});
      return;
    }
  }
  Event& work = command.work;
  const auto queued = static_cast<std::int64_t>(stamps[0]);
  std::optional<std::int64_t>& offset = queue.device->offset;
  offset = std::clamp(offset.value_or(work.start - queued), work.start - queued, work.end - queued);
  work.start = static_cast<std::int64_t>(stamps[1]) + *offset;
  work.end = static_cast<std::int64_t>(stamps[2]) + *offset;
  emit(work, command.name);
}

struct Release {
  const cl_icd_dispatch* next;
  cl_event event;
};

void collect(Queue& queue, std::vector<Release>& done) {
  for (; !queue.pending.empty(); queue.pending.pop_front()) {
    Command& command = queue.pending.front();
    cl_int status = -1;
    queue.next->clGetEventInfo(command.event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                               nullptr);
    if (status > CL_COMPLETE && queue.pending.size() < kMostPending) return;
    emit_complete(queue, command);
    done.push_back({queue.next, command.event});
  }
}

}  // namespace

std::uint64_t watch_command(const cl_icd_dispatch& next, cl_command_queue queue, cl_event event,
                            OpenClWork work, std::int64_t start, std::int64_t end) {
  State& all = *state();
  const std::scoped_lock lock(all.mutex);
  Queue& own = all.queues[queue];
  if (own.next == nullptr) own = {&next, &device_of(next, queue)};
  const bool is_pageable = own.device->is_gpu && work.host_memory != nullptr && !is_mapped(work.host_memory);
  const auto stream =
      all.queue_numbers.try_emplace(queue, static_cast<std::uint32_t>(all.queue_numbers.size()));
  own.pending.push_back({event,
                         {.kind = work.kind,
                          .is_pageable = static_cast<std::uint8_t>(is_pageable),
                          .thread = stream.first->second,
                          .start = start,
                          .end = end,
                          .correlation = ++all.last_correlation,
                          .bytes = static_cast<std::int64_t>(work.bytes),
                          .device = own.device->number},
                         std::move(work.name)});
  return all.last_correlation;
}

void collect_commands() {
  std::vector<Release> done;
  {
    const std::scoped_lock lock(state()->mutex);
    for (auto& [handle, queue] : state()->queues) collect(queue, done);
    std::erase_if(state()->queues, [](const auto& queue) { return queue.second.pending.empty(); });
  }
  // Releasing may run the program's callbacks, which may call us.
  for (const auto& [next, event] : done) next->clReleaseEvent(event);
}

void note_mapped(const void* memory, std::size_t bytes) {
  const std::scoped_lock lock(state()->mutex);
  state()->mapped[static_cast<const char*>(memory)] = bytes;
}

void note_unmapped(const void* memory) {
  const std::scoped_lock lock(state()->mutex);
  state()->mapped.erase(static_cast<const char*>(memory));
}

}  // namespace phaselens::capture
