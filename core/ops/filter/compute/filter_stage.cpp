#include "core/ops/filter/compute/filter_stage.h"

namespace phaselens {

void FilterStage::launch_frame(const Frame& frame) {
  FilterInput input = feed_.input_for(frame);
  const bool is_guide_new = !last_input_ || !has_same_pixels(input.guide, last_input_->guide);
  last_input_ = std::move(input);
  filter_->launch(*last_input_, is_guide_new);
  if (collects()) in_flight_.push_back(*last_input_);
}

std::optional<Frame> FilterStage::picture(const Frame& launched) {
  if (!works_on(launched.index)) return std::nullopt;
  Frame filtered = filter_->hand_on(handoff());
  filtered.index = launched.index;
  return filtered;
}

void FilterStage::collect_frame(const Frame& frame) {
  sink_(frame.index, in_flight_.front(), filter_->result());
  in_flight_.pop_front();
}

void FilterStage::end_run() noexcept {
  filter_.reset();
  last_input_.reset();
  in_flight_.clear();
}

}  // namespace phaselens
