#include "core/ops/depth/compute/packed_samples.h"

#include <algorithm>
#include <bit>

#include "core/ops/depth/compute/depth_plan.h"

namespace phaselens {

PackedSamples pack_samples(const Image<float>& sparse) {
  const auto area = static_cast<int>(sparse.size().area());
  PackedSamples packed;
  packed.spacing = static_cast<float>(measure_spacing(sparse));
  packed.words.reserve(portable::sample_word_count(area));
  for (int first = 0; first <= area; first += portable::kWordPixels) {
    const float* depths = sparse.pixels().data() + first;
    const int count = std::min<int>(portable::kWordPixels, area - first);
    unsigned present = 0;
    for (int bit = 0; bit < count; ++bit) present |= static_cast<unsigned>(depths[bit] > 0) << bit;
    packed.words.push_back({present, static_cast<int>(packed.metres.size())});
    for (; present != 0; present &= present - 1) packed.metres.push_back(depths[std::countr_zero(present)]);
  }
  return packed;
}

}  // namespace phaselens
