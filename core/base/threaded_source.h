#pragma once

#include <optional>

#include "core/base/frame_source.h"

namespace phaselens {

// In nanoseconds.
struct ThreadedWork {
  std::int64_t on_threads = 0;  // the CPU time of the source's own threads
  std::int64_t waited = 0;      // of the time inside `read`, that in which its caller waited for them
};

// A source that may decode on threads of its own, which also work between the calls to it.
class ThreadedSource : public FrameSource {
 public:
  // For the frames read since the last call. Nothing if it has no such threads.
  virtual std::optional<ThreadedWork> take_threaded_work() = 0;
};

}  // namespace phaselens
