#pragma once

#include <cstddef>
#include <cstdint>

namespace phaselens::capture {

// CUPTI's binary interface, as far as it is the same in CUDA 12 and 13. It is declared here so that building
// needs no toolkit, and is never linked.
enum class CuptiKind : std::uint32_t {  // NOLINT(performance-enum-size): its size is CUPTI's
  memcpy = 1,
  memset = 2,
  driver = 4,
  runtime = 5,
  concurrent_kernel = 10,
  overhead = 17,
  peer_memcpy = 22,
};

inline constexpr int kCuptiDriverDomain = 1;
inline constexpr int kCuptiRuntimeDomain = 2;

// Emits each record of a buffer that CUPTI has filled. The library steps from one to the next, since their
// sizes differ between its versions.
void emit_cupti_records(void* library, std::uint8_t* buffer, std::size_t valid_bytes);

}  // namespace phaselens::capture
