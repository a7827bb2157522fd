// Answers as NVML does for a card that is throttled by heat, and prints the NVTX ranges of a program that
// loads it through NVTX_INJECTION64_PATH.

#include <cstdio>
#include <cstring>

namespace {

int the_card = 0;

int push_range(const char* name) { return std::fprintf(stderr, "<%s>", name); }
int pop_range() { return std::fputs("</>", stderr); }

}  // namespace

extern "C" {

int nvmlInit_v2() { return 0; }
int nvmlShutdown() { return 0; }

int nvmlDeviceGetHandleByPciBusId_v2(const char* bus, void** card) {
  constexpr int kNotFound = 6;
  *card = &the_card;
  return std::strcmp(bus, "0000:07:00.0") == 0 ? 0 : kNotFound;
}

int nvmlDeviceGetClockInfo(void* card, int clock, unsigned* mhz) {
  *mhz = clock == 1 ? 1200 : 5000;
  return card == &the_card ? 0 : 2;
}

int nvmlDeviceGetMaxClockInfo(void* /*card*/, int /*clock*/, unsigned* mhz) {
  *mhz = 1800;
  return 0;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void* /*card*/, unsigned long long* reasons) {
  *reasons = 0x21;
  return 0;
}

// The numbers are those of nvtxDetail/nvtxTypes.h.
int InitializeInjectionNvtx2(const void* (*get_export_table)(unsigned)) {
  using Slot = void (**)();
  struct Callbacks {
    std::size_t size;
    int (*get_function_table)(int module, Slot** table, unsigned* count);
  };
  constexpr int kPushA = 9;
  constexpr int kPop = 11;
  Slot* table = nullptr;
  unsigned count = 0;
  static_cast<const Callbacks*>(get_export_table(1))->get_function_table(1, &table, &count);
  *reinterpret_cast<decltype(&push_range)*>(table[kPushA]) = push_range;
  *reinterpret_cast<decltype(&pop_range)*>(table[kPop]) = pop_range;
  return 1;
}
}
