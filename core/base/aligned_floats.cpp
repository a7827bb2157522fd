#include "core/base/aligned_floats.h"

#include <cstring>

#include "core/base/zero_pages.h"

namespace phaselens {

AlignedFloats::AlignedFloats(std::size_t count, bool is_paged_in) {
  const std::size_t bytes = count * sizeof(float);
  if (bytes == 0) return;
  memory_ = map_zero_pages(bytes);
  if (is_paged_in) std::memset(data(), 0, bytes);
}

}  // namespace phaselens
