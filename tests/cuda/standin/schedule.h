#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace phaselens::standin {

// When work in a stream runs. CUDA allows each of these, and each hides some faults of ordering.
enum class StreamPolicy {
  late,           // only when the host waits for it
  early,          // within the call that submits it
  copies_first,   // a copy as soon as nothing holds it back, and kernels late
  kernels_first,  // a kernel at once, and copies late
};

// The order of a grid's blocks, a block's warps and a warp's threads.
enum class ThreadOrder { forward, backward };

struct Schedule {
  StreamPolicy streams = StreamPolicy::late;
  ThreadOrder threads = ThreadOrder::forward;

  // Such as "copies-first,backward".
  std::string name() const;
};

std::vector<Schedule> all_schedules();

// At first, the one that PHASELENS_STANDIN names. Change it only while no device is in use.
Schedule& current_schedule();

}  // namespace phaselens::standin
