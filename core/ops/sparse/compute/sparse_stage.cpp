#include "core/ops/sparse/compute/sparse_stage.h"

namespace phaselens {

SparseStage::SparseStage(SparseJob job, FrameRange frames, Links links)
    : ForwardStage(frames), job_(std::move(job)), links_(std::move(links)) {
  SparseStage::set_frames(frames);
}

void SparseStage::set_frames(FrameRange frames) {
  first_frame_ = frames.begin;
  ForwardStage::set_frames({std::max(0, frames.begin - (links_.leads_in ? 1 : 0)), frames.end});
}

void SparseStage::begin(Backend& backend, Size /*picture*/) {
  if (links_.begin) links_.begin(backend);
  convolver_ = backend.make<SparseConvolver>(job_);
}

void SparseStage::restart() {
  if (!job_.finds_motion()) return;
  links_.frame_before ? convolver_->follow(links_.frame_before()) : convolver_->forget_motion();
}

void SparseStage::launch_frame(const Frame& frame) {
  if (frame.index < first_frame_) {
    convolver_->follow(frame);
    return;
  }
  if (links_.look_at) links_.look_at(frame);
  convolver_->take_input(frame);
  convolver_->launch(frame, links_.mask_at ? links_.mask_at(frame.index) : MaskLevels());
}

void SparseStage::collect_frame(const Frame& frame) {
  if (links_.sink && frame.index >= first_frame_) links_.sink(frame.index, convolver_->result());
}

}  // namespace phaselens
