#include "app/capture/cupti_records.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <string>

#include "app/capture/channel.h"

namespace phaselens::capture {
namespace {

// Calls that only ask or set something on the host. Frameworks make dozens for each kernel.
constexpr std::array<std::string_view, 10> kIdleCalls{"cudaGetDevice",         "cudaSetDevice",
                                                      "cudaGetLastError",      "cudaPeekAtLastError",
                                                      "cudaStreamIsCapturing", "cuCtxGet",
                                                      "cuDevicePrimaryCtxGet", "cuDeviceGet",
                                                      "cuGetProcAddress",      "cudaStreamGetCaptureInfo"};

// Fields are read by their offsets in bytes.
class Record {
 public:
  explicit Record(const std::uint8_t* bytes) : bytes_(bytes) {}

  template <class Value>
  Value at(std::size_t offset) const {
    Value value;
    std::memcpy(static_cast<void*>(&value), bytes_ + offset, sizeof value);
    return value;
  }
  std::uint32_t word(std::size_t offset) const { return at<std::uint32_t>(offset); }
  std::int64_t number(std::size_t offset) const { return at<std::int64_t>(offset); }

 private:
  const std::uint8_t* bytes_;
};

void emit_kernel(Record record) {
  const char* name = record.at<const char*>(104);
  emit({.kind = Kind::kernel,
        .thread = record.word(48),
        .start = record.number(16),
        .end = record.number(24),
        .correlation = record.word(92),
        .device = record.word(40)},
       name != nullptr ? name : "kernel");
}

Event memory_work(Record record, Kind kind, std::size_t correlation_offset = 44) {
  return {.kind = kind,
          .thread = record.word(40),
          .start = record.number(16),
          .end = record.number(24),
          .correlation = record.word(correlation_offset),
          .bytes = record.number(8),
          .device = record.word(32)};
}

void emit_copy(Record record) {
  constexpr std::uint8_t kPageable = 1;
  // Host to device, device to host, and the same two for arrays.
  const auto direction = record.at<std::uint8_t>(4);
  const Kind kind = direction == 1 || direction == 3   ? Kind::upload
                    : direction == 2 || direction == 4 ? Kind::download
                                                       : Kind::device_copy;
  Event event = memory_work(record, kind);
  event.is_pageable =
      record.at<std::uint8_t>(5) == kPageable || record.at<std::uint8_t>(6) == kPageable ? 1 : 0;
  const std::string name = kind == Kind::upload     ? "Memcpy HtoD"
                           : kind == Kind::download ? "Memcpy DtoH"
                                                    : "Memcpy DtoD";
  emit(event, event.is_pageable != 0 ? name + " (Pageable)" : name);
}

void emit_call(Record record, int domain, void* library) {
  const auto get_name =
      reinterpret_cast<int (*)(int, std::uint32_t, const char**)>(dlsym(library, "cuptiGetCallbackName"));
  const char* versioned = nullptr;
  if (get_name != nullptr) get_name(domain, record.word(4), &versioned);
  std::string_view name = versioned != nullptr ? versioned : "CUDA call";
  name = name.substr(0, name.find("_v"));
  if (std::ranges::any_of(kIdleCalls, [&](std::string_view idle) { return name.starts_with(idle); })) return;
  emit({.kind = Kind::call,
        .thread = record.word(28),
        .start = record.number(8),
        .end = record.number(16),
        .correlation = record.word(32)},
       name);
}

void emit_overhead(Record record) {
  constexpr std::uint32_t kDriversCompiler = 1;
  constexpr std::uint32_t kOfAThread = 2;
  if (record.word(4) != kDriversCompiler || record.word(8) != kOfAThread) return;
  emit({.kind = Kind::compile,
        .thread = record.word(16),
        .start = record.number(24),
        .end = record.number(32)},
       "the driver's compiler");
}

}  // namespace

void emit_cupti_records(void* library, std::uint8_t* buffer, std::size_t valid_bytes) {
  const auto next = reinterpret_cast<int (*)(std::uint8_t*, std::size_t, std::uint8_t**)>(
      dlsym(library, "cuptiActivityGetNextRecord"));
  for (std::uint8_t* bytes = nullptr; next != nullptr && next(buffer, valid_bytes, &bytes) == 0;) {
    const Record record(bytes);
    switch (record.at<CuptiKind>(0)) {
      case CuptiKind::concurrent_kernel: emit_kernel(record); break;
      case CuptiKind::memcpy: emit_copy(record); break;
      case CuptiKind::peer_memcpy: emit(memory_work(record, Kind::device_copy, 60), "Memcpy PtoP"); break;
      case CuptiKind::memset: emit(memory_work(record, Kind::fill), "Memset"); break;
      case CuptiKind::driver: emit_call(record, kCuptiDriverDomain, library); break;
      case CuptiKind::runtime: emit_call(record, kCuptiRuntimeDomain, library); break;
      case CuptiKind::overhead: emit_overhead(record); break;
    }
  }
}

}  // namespace phaselens::capture
