#include "core/base/depth_range.h"

#include <algorithm>
#include <bit>

namespace phaselens {

DepthRange measure_range(const Image<float>& metres) {
  // Positive floats are ordered as their bits are, and 0 wraps round, so this needs no branches.
  unsigned pixels = 0;
  unsigned below_nearest = ~0U;
  unsigned farthest = 0;
  for (const float depth : metres.pixels()) {
    const auto bits = std::bit_cast<unsigned>(depth);
    pixels += bits != 0 ? 1 : 0;
    below_nearest = std::min(below_nearest, bits - 1);
    farthest = std::max(farthest, bits);
  }
  return {pixels, std::bit_cast<float>(below_nearest + 1), std::bit_cast<float>(farthest)};
}

DepthRange combine(const DepthRange& a, const DepthRange& b) {
  if (a.pixels == 0 || b.pixels == 0) return a.pixels == 0 ? b : a;
  return {a.pixels + b.pixels, std::min(a.nearest, b.nearest), std::max(a.farthest, b.farthest)};
}

}  // namespace phaselens
