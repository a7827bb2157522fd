#pragma once

#include "core/base/image.h"

namespace phaselens {

// The pixels of a map that have a depth.
struct DepthRange {
  std::size_t pixels = 0;
  float nearest = 0;
  float farthest = 0;
};

DepthRange measure_range(const Image<float>& metres);
DepthRange combine(const DepthRange& a, const DepthRange& b);

}  // namespace phaselens
