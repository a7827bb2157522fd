#pragma once

#include "core/base/tracks.h"
#include "core/selftest/checklist.h"

namespace phaselens {

struct PipelineResults {
  std::vector<Track> tracks;
  // By the id of a stage other than tracking, its values for each frame.
  std::map<std::string, std::vector<std::vector<float>>> frames;
};

// Whether a device's results are the cpu's, as nearly as another order of sums allows.
Outcome check_agreement(const PipelineResults& got, const PipelineResults& on_cpu);

}  // namespace phaselens
