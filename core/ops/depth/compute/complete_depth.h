#pragma once

#include "core/ops/depth/compute/depth_completer.h"
#include "core/pipeline/pipeline.h"

namespace phaselens {

struct CompletedDepth {
  Image<float> metres;
  Image<float> confidence;
};

// Runs the pipeline over one picture that is in memory, `steps` times over. Gives what the job reads.
CompletedDepth complete_depth(Backend& backend, const DepthJob& job, const Frame& frame,
                              const Image<float>& sparse, Recorder& recorder, int steps = 1,
                              const PipelineParams& params = {});

}  // namespace phaselens
