#pragma once

#include <memory>

namespace phaselens {

// Floats that start as zeros, aligned for any vector, on large pages where the system has them.
class AlignedFloats {
 public:
  AlignedFloats() = default;
  // Unless `is_paged_in`, the system hands over each page when it is first written.
  AlignedFloats(std::size_t count, bool is_paged_in);

  float* data() const { return static_cast<float*>(memory_.get()); }

 private:
  std::shared_ptr<void> memory_;
};

}  // namespace phaselens
