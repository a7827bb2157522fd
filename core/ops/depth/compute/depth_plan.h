#pragma once

#include <vector>

#include "core/base/image.h"
#include "core/ops/depth/compute/spread_rules.h"

namespace phaselens {

using portable::DepthPlan;
using portable::FillLevel;

// Samples are counted in square blocks.
inline constexpr int kCountedSide = 8;
Image<int> make_sample_counts(Size picture);
// For the blocks of rows `begin` up to `end`, which start where a block does.
void count_samples(ImageView<const float> sparse, int begin, int end, ImageView<int> counts);

// How far apart the samples lie, in pixels, leaving out areas that have none, such as the sky.
double measure_spacing(const Image<int>& counts, Size picture);
double measure_spacing(const Image<float>& sparse);

DepthPlan plan_completion(Size picture, float spacing, float edge_weight);
DepthPlan plan_completion(const Image<float>& sparse, float edge_weight);

// From the picture's own level to one of a single pixel; at least two.
std::vector<FillLevel> fill_levels(Size picture);
std::size_t pyramid_size(Size picture);

// How far away a pixel's neighbours are in this step of propagation: wide, then narrower, in threes.
int dilation_for(int step, const DepthPlan& plan);

}  // namespace phaselens
