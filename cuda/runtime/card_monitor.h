#pragma once

#include <thread>

#include "core/profile/recorder.h"

namespace phaselens {

// Samples a card's clocks and throttling through NVML, on a thread of its own, since a query can take
// milliseconds. Where the library does not load, or does not know the card, it records nothing.
class CardMonitor {
 public:
  explicit CardMonitor(const std::string& pci_bus_id);
  ~CardMonitor();
  CardMonitor(const CardMonitor&) = delete;
  CardMonitor& operator=(const CardMonitor&) = delete;

  // The recorder must last until stop.
  void start(Recorder& recorder);
  void stop() { sampler_ = {}; }

 private:
  template <class... Arguments>
  bool call(const char* function, Arguments... arguments) const;
  bool add_sample(CardClocks& clocks) const;

  void* library_ = nullptr;
  bool is_initialised_ = false;
  void* card_ = nullptr;
  std::jthread sampler_;
};

}  // namespace phaselens
