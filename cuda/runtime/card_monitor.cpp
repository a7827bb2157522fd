#include "cuda/runtime/card_monitor.h"

#include <dlfcn.h>

#include <algorithm>

#include "core/base/rest.h"
#include "core/base/thread_pool.h"

namespace phaselens {
namespace {

constexpr std::chrono::milliseconds kSampleInterval(100);

// NVML's own numbers: nvmlClockType_t, and the bits of nvmlClocksThrottleReasons.
constexpr int kSmClock = 1;
constexpr int kMemoryClock = 2;
constexpr unsigned long long kPowerReasons = 0x04 | 0x80;
constexpr unsigned long long kHeatReasons = 0x20 | 0x40;
constexpr unsigned long long kHardwareSlowdown = 0x08;

}  // namespace

// Each of NVML's functions gives 0 for success.
template <class... Arguments>
bool CardMonitor::call(const char* function, Arguments... arguments) const {
  const auto found = reinterpret_cast<int (*)(Arguments...)>(dlsym(library_, function));
  return found != nullptr && found(arguments...) == 0;
}

// The library stays loaded, as the driver's do.
CardMonitor::CardMonitor(const std::string& pci_bus_id)
    : library_(pci_bus_id.empty() ? nullptr : dlopen("libnvidia-ml.so.1", RTLD_NOW)),
      is_initialised_(library_ != nullptr && call("nvmlInit_v2")) {
  if (is_initialised_ && !call("nvmlDeviceGetHandleByPciBusId_v2", pci_bus_id.c_str(), &card_))
    card_ = nullptr;
}

CardMonitor::~CardMonitor() {
  stop();
  if (is_initialised_) call("nvmlShutdown");
}

void CardMonitor::start(Recorder& recorder) {
  if (card_ == nullptr || !recorder.keeps_spans()) return;
  sampler_ = std::jthread([this, &recorder](const std::stop_token& stop) {
    yield_to_waker();
    // The last sample comes as the run ends, so even a short one has one from after its work.
    CardClocks clocks;
    for (bool goes_on = true; goes_on;) {
      goes_on = rest_for(kSampleInterval, stop);
      if (add_sample(clocks)) recorder.describe_clocks(clocks);
    }
  });
}

bool CardMonitor::add_sample(CardClocks& clocks) const {
  unsigned sm = 0;
  unsigned limit = 0;
  unsigned memory = 0;
  unsigned long long reasons = 0;
  if (!call("nvmlDeviceGetClockInfo", card_, kSmClock, &sm) ||
      !call("nvmlDeviceGetMaxClockInfo", card_, kSmClock, &limit) ||
      !call("nvmlDeviceGetClockInfo", card_, kMemoryClock, &memory) ||
      !call("nvmlDeviceGetCurrentClocksThrottleReasons", card_, &reasons)) {
    return false;
  }
  clocks.lowest_sm_mhz = clocks.samples++ == 0 ? sm : std::min<int>(clocks.lowest_sm_mhz, sm);
  clocks.highest_sm_mhz = std::max<int>(clocks.highest_sm_mhz, sm);
  clocks.sm_limit_mhz = static_cast<int>(limit);
  clocks.memory_mhz = std::max<int>(clocks.memory_mhz, memory);
  clocks.power_throttled_samples += (reasons & kPowerReasons) != 0 ? 1 : 0;
  clocks.heat_throttled_samples += (reasons & kHeatReasons) != 0 ? 1 : 0;
  clocks.throttled_samples += (reasons & (kPowerReasons | kHeatReasons | kHardwareSlowdown)) != 0 ? 1 : 0;
  return true;
}

}  // namespace phaselens
