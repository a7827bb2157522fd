#pragma once

#include "core/base/track_sample.h"
#include "core/ops/track/compute/features/feature_map.h"

// The work of `features` on the CPU; cuda/track/track_features.cu has the same as kernels.

namespace phaselens {

// The feature of unit length at a place in the picture.
void describe_query(const FeatureMap& map, const portable::Layout& layout, portable::Point seed,
                    float* query);

// For up to kQueriesAtOnce queries, the cosine with every cell.
void fill_cost_volumes(const FeatureMap& map, const float* queries, int count, float* volumes);

void match_features(const portable::Layout& layout, const portable::FeatureGrid& grid, const float* volume,
                    portable::PointState& point, TrackSample& sample);

}  // namespace phaselens
