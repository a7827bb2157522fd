#pragma once

#include <cstddef>
#include <map>

namespace phaselens::standin {

// Fills with words that are NaN as floats, and far too large as indices.
void poison(void* memory, std::size_t bytes);

// The live allocations of one kind of memory. Mistakes throw Fault.
class Heap {
 public:
  static constexpr std::size_t kCapacity = std::size_t{8} << 30;

  explicit Heap(const char* kind) : kind_(kind) {}

  // Poisoned, and aligned as CUDA's are.
  void* allocate(std::size_t bytes);
  void release(void* memory);
  std::size_t used() const { return used_; }

  bool holds(const void* address) const;
  // The whole range must lie in one allocation.
  void require(const void* start, std::size_t bytes) const;
  // Finds writes just outside any allocation.
  void check_guards(const char* writer) const;

 private:
  // The bytes from the address to the end of its allocation, or 0.
  std::size_t room_at(const void* address) const;

  const char* kind_;
  std::map<const std::byte*, std::size_t> sizes_;
  std::size_t used_ = 0;
};

}  // namespace phaselens::standin
