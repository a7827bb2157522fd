#pragma once

#include <map>
#include <thread>

#include "core/profile/recorder.h"

namespace phaselens {

// For as long as it lives, tells a recorder how long this process's threads wait for a core because of other
// programs. It says nothing where the kernel keeps no such count.
class ContentionMonitor {
 public:
  explicit ContentionMonitor(Recorder& recorder);
  ~ContentionMonitor();
  ContentionMonitor(const ContentionMonitor&) = delete;
  ContentionMonitor& operator=(const ContentionMonitor&) = delete;

 private:
  struct Clocks {
    Nanoseconds now = 0;
    Nanoseconds own_cpu = 0;
    Nanoseconds idle = 0;  // of the cores that we may use
    int cores = 0;
  };

  static Clocks read_clocks();
  void add_new_waits();
  void sample();

  Recorder& recorder_;
  Clocks start_;
  // By thread, as last read. A thread's count goes with it, so they are read all along.
  std::map<std::string, Nanoseconds> waits_;
  Nanoseconds waited_ = 0;
  std::string sampler_id_;
  std::jthread sampler_;
};

}  // namespace phaselens
