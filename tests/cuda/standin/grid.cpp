#include "tests/cuda/standin/grid.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <deque>
#include <vector>

#include "tests/cuda/standin/fault.h"
#include "tests/cuda/standin/fiber.h"
#include "tests/cuda/standin/memory.h"
#include "tests/cuda/standin/schedule.h"

namespace phaselens::standin {
namespace {

constexpr std::size_t kSharedBytes = std::size_t{48} << 10;

enum class State { ready, at_barrier, at_exchange, returned };

struct Thread {
  Fiber* fiber = nullptr;
  dim3 index;
  unsigned lane = 0;
  State state = State::ready;
  const char* barrier_file = nullptr;
  int barrier_line = 0;
  unsigned mask = 0;
  unsigned present = 0;
  std::uint64_t brought = 0;  // to an exchange, or as its vote at a barrier
};

// The launch in progress. After a fault its block still runs to the end, so that no fiber is left in a
// kernel.
struct Launch {
  const HostKernel* kernel = nullptr;
  const void* const* arguments = nullptr;
  bool is_backward = false;
  std::vector<Thread> threads;
  std::size_t warps = 0;
  std::size_t warp_turn = 0;
  std::size_t lane_turn = 0;
  std::span<Thread> warp;
  Thread* running = nullptr;
  Fiber host;
  std::array<std::uint64_t, warpSize> exchanged{};
  int votes = 0;
  std::vector<const void*> shared;
  std::size_t shared_bytes = 0;
  std::string fault;
} launch;

void note_fault(const std::string& what) {
  if (!launch.fault.empty()) return;
  launch.fault = fmt::format("in {}, block ({}, {}), {}", launch.kernel->name, blockIdx.x, blockIdx.y, what);
}

std::size_t in_order(std::size_t turn, std::size_t count) {
  return launch.is_backward ? count - 1 - turn : turn;
}

dim3 index_in(dim3 extent, std::size_t number) {
  return {static_cast<unsigned>(number % extent.x), static_cast<unsigned>(number / extent.x % extent.y),
          static_cast<unsigned>(number / extent.x / extent.y)};
}

template <class Predicate>
unsigned lanes_where(std::span<const Thread> warp, const Predicate& holds) {
  unsigned lanes = 0;
  for (const Thread& thread : warp) lanes |= static_cast<unsigned>(holds(thread)) << thread.lane;
  return lanes;
}

void release(std::span<Thread> warp, unsigned lanes) {
  for (Thread& thread : warp) {
    if ((lanes >> thread.lane & 1) == 0) continue;
    launch.exchanged[thread.lane] = thread.brought;
    thread.present = lanes;
    thread.state = State::ready;
  }
}

// Completes one exchange. False if no lane is at one.
bool complete_exchange(std::span<Thread> warp) {
  const unsigned waiting = lanes_where(warp, [](const Thread& t) { return t.state == State::at_exchange; });
  if (waiting == 0) return false;
  const unsigned live = lanes_where(warp, [](const Thread& t) { return t.state != State::returned; });
  for (const Thread& thread : warp) {
    if (thread.state != State::at_exchange) continue;
    const unsigned alike =
        waiting & lanes_where(warp, [&](const Thread& t) { return t.mask == thread.mask; });
    if (alike != (thread.mask & live)) continue;
    release(warp, alike);
    return true;
  }
  note_fault(
      fmt::format("lanes {:#010x} are at a shuffle or vote, but their masks name other lanes", waiting));
  release(warp, waiting);
  return true;
}

// False if every thread has returned.
bool open_barrier() {
  const auto first = std::ranges::find(launch.threads, State::at_barrier, &Thread::state);
  if (first == launch.threads.end()) return false;
  std::size_t arrived = 0;
  launch.votes = 0;
  for (Thread& thread : launch.threads) {
    if (thread.state != State::at_barrier) continue;
    if (thread.barrier_line == first->barrier_line && thread.barrier_file == first->barrier_file) ++arrived;
    launch.votes += static_cast<int>(thread.brought);
    thread.state = State::ready;
  }
  if (arrived < launch.threads.size()) {
    note_fault(fmt::format("only {} of {} threads reach the barrier at {}:{}", arrived, launch.threads.size(),
                           first->barrier_file, first->barrier_line));
  }
  return true;
}

void start_warp(std::size_t turn) {
  const std::span<Thread> threads = launch.threads;
  const std::size_t first = in_order(turn, launch.warps) * warpSize;
  launch.warp = threads.subspan(first, std::min<std::size_t>(warpSize, threads.size() - first));
  launch.warp_turn = turn;
}

// For when each lane of the warp has had its turn. False at the end of the block.
bool start_round() {
  launch.lane_turn = 0;
  if (complete_exchange(launch.warp)) return true;
  start_warp((launch.warp_turn + 1) % launch.warps);
  return launch.warp_turn > 0 || open_barrier();
}

// That of the next thread to run, or the host's at the end of the block.
Fiber& next_fiber() {
  while (launch.lane_turn < launch.warp.size() || start_round()) {
    Thread& thread = launch.warp[in_order(launch.lane_turn++, launch.warp.size())];
    if (thread.state != State::ready) continue;
    launch.running = &thread;
    threadIdx = thread.index;
    return *thread.fiber;
  }
  return launch.host;
}

[[gnu::always_inline]] inline void pause_as(State state) {
  Thread& thread = *launch.running;
  thread.state = state;
  thread.fiber->switch_to(next_fiber());
}

[[noreturn]] void run_threads_forever() {
  while (true) {
    launch.kernel->run_thread(launch.arguments);
    pause_as(State::returned);
  }
}

Fiber& fiber_for(std::size_t thread) {
  static auto& fibers = *new std::deque<Fiber>;
  while (fibers.size() <= thread) fibers.emplace_back(run_threads_forever);
  return fibers[thread];
}

void run_block() {
  for (Thread& thread : launch.threads) thread.state = State::ready;
  launch.shared.clear();
  launch.shared_bytes = 0;
  start_warp(0);
  launch.host.switch_to(next_fiber());
}

}  // namespace

void run_grid(const HostKernel& kernel, dim3 grid, dim3 block, const void* const* arguments) {
  launch = {};
  launch.kernel = &kernel;
  launch.arguments = arguments;
  launch.is_backward = current_schedule().threads == ThreadOrder::backward;
  for (unsigned i = 0; i < block.x * block.y * block.z; ++i)
    launch.threads.push_back({.fiber = &fiber_for(i), .index = index_in(block, i), .lane = i % warpSize});
  launch.warps = (launch.threads.size() + warpSize - 1) / warpSize;
  gridDim = grid;
  blockDim = block;
  const std::size_t blocks = std::size_t{grid.x} * grid.y * grid.z;
  for (std::size_t turn = 0; turn < blocks; ++turn) {
    blockIdx = index_in(grid, in_order(turn, blocks));
    run_block();
    if (!launch.fault.empty()) throw Fault(cudaErrorLaunchFailure, launch.fault);
  }
}

int wait_at_barrier(const char* file, int line, bool vote) {
  launch.running->barrier_file = file;
  launch.running->barrier_line = line;
  launch.running->brought = vote ? 1 : 0;
  pause_as(State::at_barrier);
  return launch.votes;
}

WarpExchange exchange_in_warp(unsigned mask, std::uint64_t value) {
  Thread& thread = *launch.running;
  thread.mask = mask;
  thread.brought = value;
  pause_as(State::at_exchange);
  return {thread.lane, thread.present, launch.exchanged.data()};
}

void declare_shared(void* memory, std::size_t bytes) {
  if (std::ranges::find(launch.shared, memory) != launch.shared.end()) return;
  launch.shared.push_back(memory);
  poison(memory, bytes);
  launch.shared_bytes += bytes;
  if (launch.shared_bytes > kSharedBytes)
    note_fault(fmt::format("{} bytes of shared memory exceed {}", launch.shared_bytes, kSharedBytes));
}

}  // namespace phaselens::standin
