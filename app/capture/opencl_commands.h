#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>

#include <string>

#include "app/capture/channel.h"

namespace phaselens::capture {

// What an enqueued command does.
struct OpenClWork {
  Kind kind = Kind::kernel;
  std::string name;
  std::size_t bytes = 0;
  const void* host_memory = nullptr;
};

// Takes over one reference to the event, and emits the work once it is seen to be complete. The call that
// enqueued it ran from `start` to `end`. Gives the number that ties the two.
std::uint64_t watch_command(const cl_icd_dispatch& next, cl_command_queue queue, cl_event event,
                            OpenClWork work, std::int64_t start, std::int64_t end);

// Emits the commands that have completed. It never waits, and runs in the program's own calls, so that
// nothing of ours touches the driver while the program exits.
void collect_commands();

// Mapped memory is pinned, and all other host memory is pageable.
void note_mapped(const void* memory, std::size_t bytes);
void note_unmapped(const void* memory);

}  // namespace phaselens::capture
