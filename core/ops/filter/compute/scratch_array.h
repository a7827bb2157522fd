#pragma once

#include <memory>

#include "core/profile/recorder.h"

namespace phaselens {

// Zeros, of which the system backs only the pages that get used. It is a setup span. Throws std::bad_alloc.
std::shared_ptr<void> map_zeros(std::size_t bytes, Recorder& recorder);

// Hands the pages back to the system. They stay mapped, and read as zeros.
void drop_pages(void* memory, std::size_t bytes);

// Room that may be sized for the worst case.
template <class Item>
class ScratchArray {
 public:
  Item* data() const { return static_cast<Item*>(memory_.get()); }
  Item& operator[](std::size_t index) const { return data()[index]; }
  std::size_t size() const { return size_; }

  // If it must grow, it starts again from zeros.
  void reserve(std::size_t count, Recorder& recorder) {
    if (count <= size_) return;
    memory_ = map_zeros(count * sizeof(Item), recorder);
    size_ = count;
  }

  void forget() { drop_pages(data(), size_ * sizeof(Item)); }

 private:
  std::shared_ptr<void> memory_;
  std::size_t size_ = 0;
};

}  // namespace phaselens
