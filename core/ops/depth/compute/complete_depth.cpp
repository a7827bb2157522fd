#include "core/ops/depth/compute/complete_depth.h"

#include "core/base/memory_source.h"
#include "core/ops/depth/compute/depth_stage.h"

namespace phaselens {
namespace {

Image<float> copy_of(ImageView<const float> map) {
  Image<float> copy(map.size());
  for (int y = 0; y < map.height; ++y) std::copy_n(map.row(y), map.width, copy.view().row(y));
  return copy;
}

}  // namespace

CompletedDepth complete_depth(Backend& backend, const DepthJob& job, const Frame& frame,
                              const Image<float>& sparse, Recorder& recorder, int steps,
                              const PipelineParams& params) {
  CompletedDepth completed;
  MemorySource source(std::vector(steps, frame));
  DepthStage stage(
      job, {0, steps}, [samples = &sparse](const Frame&) -> const Image<float>& { return *samples; },
      [&](const Frame& done, const DenseDepth& dense) {
        if (done.index + 1 < steps) return;
        if (job.reads_depth) completed.metres = copy_of(dense.metres);
        if (job.reads_confidence) completed.confidence = copy_of(dense.confidence);
      });
  run_pipeline(source, backend, std::array<Stage*, 1>{&stage}, {}, recorder, params);
  return completed;
}

}  // namespace phaselens
