#include "core/ops/filter/compute/filter_stage.h"

namespace phaselens {

void FilterStage::launch_frame(const Frame& frame) {
  FilterInput input = feed_.input_for(frame);
  const bool is_guide_new = !input_ || !has_same_pixels(input.guide, input_->guide);
  input_ = std::move(input);
  filter_->launch(*input_, is_guide_new);
}

void FilterStage::end_run() noexcept {
  filter_.reset();
  input_.reset();
}

}  // namespace phaselens
