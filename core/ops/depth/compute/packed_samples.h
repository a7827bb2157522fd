#pragma once

#include <vector>

#include "core/base/image.h"
#include "core/ops/depth/compute/sample_words.h"

namespace phaselens {

// All that a device needs of a sparse map, laid out as sample_words.h describes.
struct PackedSamples {
  std::vector<portable::SampleWord> words;
  std::vector<float> metres;
  float spacing = 0;  // as measure_spacing gives it

  std::size_t bytes() const { return words.size() * sizeof words[0] + metres.size() * sizeof metres[0]; }
};

PackedSamples pack_samples(const Image<float>& sparse);

}  // namespace phaselens
