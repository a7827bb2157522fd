#pragma once

#include "core/ops/model/task/dense_map.h"

// A DenseMap read as a feature vector for each of its cells.

namespace phaselens {

// The first three principal components as red, green and blue. Each spans the levels from its 1st to its 99th
// percentile.
Image<Rgb> principal_components(const DenseMap& map);

// That of the cell under a place in the picture.
std::vector<float> feature_at(const DenseMap& map, float x, float y);

// The cosine between each cell's feature and the given one.
Image<float> cosine_similarity(const DenseMap& map, std::span<const float> feature);

}  // namespace phaselens
