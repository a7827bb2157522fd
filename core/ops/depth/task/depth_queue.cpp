#include "core/ops/depth/task/depth_queue.h"

namespace phaselens {
namespace {

const Activity kRead{Phase::decode, "depth", "read depth"};

}  // namespace

void DepthQueue::read_ahead(const Frame& frame, const Lane& lane, int step) {
  const ScopedSpan span(recorder_, kRead, lane, step);
  DepthFrame depth = inputs_.read(frame.index, frame.size());
  const std::scoped_lock lock(mutex_);
  waiting_.insert_or_assign(frame.index, std::move(depth));
}

DepthFrame DepthQueue::take(const Frame& frame) {
  {
    const std::scoped_lock lock(mutex_);
    if (auto found = waiting_.extract(frame.index)) return std::move(found.mapped());
  }
  const ScopedSpan span(recorder_, kRead);
  return inputs_.read(frame.index, frame.size());
}

}  // namespace phaselens
