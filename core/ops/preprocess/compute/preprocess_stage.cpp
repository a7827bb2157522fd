#include "core/ops/preprocess/compute/preprocess_stage.h"

#include <algorithm>

namespace phaselens {

PreprocessStage::PreprocessStage(const Settings& settings, Size picture, FrameRange frames, Sink sink)
    : ForwardStage(frames),
      job_{plan_preprocessing(settings, picture), settings.is("fusion", "fused"), sink != nullptr},
      sink_(std::move(sink)) {
  for (const std::vector<int>& clip : sample_clips(settings, frames))
    sampled_.insert(sampled_.end(), clip.begin(), clip.end());
  std::ranges::sort(sampled_);
}

bool PreprocessStage::skips(int frame) const {
  return !sampled_.empty() && !std::ranges::binary_search(sampled_, frame);
}

void PreprocessStage::collect_frame(const Frame& frame) {
  if (sink_) sink_(frame.index, preprocessor_->tensor());
}

}  // namespace phaselens
