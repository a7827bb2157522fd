#pragma once

#include <functional>
#include <vector>

#include "core/profile/span.h"

namespace phaselens {

// What the calling thread has used so far.
Nanoseconds own_cpu_time();

// The threads that one call into a library starts, and never those that others start meanwhile.
class ChildThreads {
 public:
  explicit ChildThreads(const std::function<void()>& call);

  // What each has used since this was last called. One that has yet to run, or has ended, may be left out.
  std::vector<Nanoseconds> take_cpu_times();

 private:
  struct Thread {
    int id = 0;
    Nanoseconds taken = 0;
  };

  void sort_out_strangers();

  std::vector<int> undecided_;
  std::vector<Thread> threads_;
};

}  // namespace phaselens
