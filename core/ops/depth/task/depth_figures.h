#pragma once

#include "core/ops/depth/compute/depth_metrics.h"
#include "core/run/operator.h"

namespace phaselens {

// What was read and measured for one frame.
struct DepthFacts {
  double scale = 1;
  DepthRange range;  // of the samples
  std::optional<DepthScore> score = {};
  std::size_t marked_missing = 0;
  std::optional<Size> own_size = {};
  std::optional<double> seconds_apart = {};
};

std::vector<Figure> depth_figures(const DepthFacts& facts);

// Scores are means over the frames, as KITTI's are. There is at least one frame.
StageReport depth_report(const std::map<int, DepthFacts>& frames);

// Only the scores, of depth that a later stage has worked on.
StageReport refined_depth_report(const std::map<int, DepthFacts>& frames);

}  // namespace phaselens
