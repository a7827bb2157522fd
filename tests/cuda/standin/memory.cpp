#include "tests/cuda/standin/memory.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <new>

#include "tests/cuda/standin/fault.h"
#include "tests/cuda/standin/sanitizer.h"

namespace phaselens::standin {
namespace {

constexpr std::align_val_t kAlignment{256};
// AddressSanitizer has guards of its own, which also see reads.
constexpr std::size_t kGuardBytes = STANDIN_HAS_ASAN ? 0 : 256;

constexpr auto kPoison = [] {
  std::array<std::uint32_t, 1024> words{};
  words.fill(0x7FE5C3A1);
  return words;
}();

bool is_intact(const std::byte* guard) { return std::memcmp(guard, kPoison.data(), kGuardBytes) == 0; }

}  // namespace

void poison(void* memory, std::size_t bytes) {
  for (std::size_t done = 0; done < bytes; done += sizeof kPoison)
    std::memcpy(static_cast<std::byte*>(memory) + done, kPoison.data(),
                std::min(sizeof kPoison, bytes - done));
}

void* Heap::allocate(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  void* whole =
      bytes <= kCapacity - used_ ? operator new(bytes + 2 * kGuardBytes, kAlignment, std::nothrow) : nullptr;
  if (whole == nullptr) throw Fault(cudaErrorMemoryAllocation, "out of memory");
  std::byte* memory = static_cast<std::byte*>(whole) + kGuardBytes;
  poison(whole, kGuardBytes + bytes);
  poison(memory + bytes, kGuardBytes);
  sizes_[memory] = bytes;
  used_ += bytes;
  return memory;
}

void Heap::release(void* memory) {
  if (memory == nullptr) return;
  const auto allocation = sizes_.find(static_cast<std::byte*>(memory));
  if (allocation == sizes_.end())
    throw Fault(cudaErrorIllegalAddress,
                fmt::format("what was freed is not an allocation of {} memory", kind_));
  used_ -= allocation->second;
  sizes_.erase(allocation);
  operator delete(static_cast<std::byte*>(memory) - kGuardBytes, kAlignment);
}

std::size_t Heap::room_at(const void* address) const {
  const auto* byte = static_cast<const std::byte*>(address);
  const auto after = sizes_.upper_bound(byte);
  if (after == sizes_.begin()) return 0;
  const auto [start, size] = *std::prev(after);
  return std::less()(byte, start + size) ? start + size - byte : 0;
}

bool Heap::holds(const void* address) const { return room_at(address) > 0; }

void Heap::require(const void* start, std::size_t bytes) const {
  const std::size_t room = room_at(start);
  if (room == 0) throw Fault(cudaErrorInvalidValue, fmt::format("the address is not in {} memory", kind_));
  if (bytes > room)
    throw Fault(cudaErrorInvalidValue, fmt::format("{} bytes overrun {} of {} memory", bytes, room, kind_));
}

void Heap::check_guards(const char* writer) const {
  for (const auto& [start, size] : sizes_) {
    if (is_intact(start - kGuardBytes) && is_intact(start + size)) continue;
    throw Fault(cudaErrorIllegalAddress,
                fmt::format("{} wrote outside an allocation of {} bytes of {} memory", writer, size, kind_));
  }
}

}  // namespace phaselens::standin
