#include "core/ops/depth/task/depth_queue.h"

namespace phaselens {
namespace {

const Activity kRead{Phase::decode, "depth", "read depth"};

}  // namespace

DepthFrame DepthQueue::read(const Frame& frame) const {
  DepthFrame depth = inputs_.read(frame.index, frame.size());
  depth.range = measure_range(depth.sparse.metres);
  return depth;
}

void DepthQueue::read_ahead(const Frame& frame, const Lane& lane, int step, bool packs_samples) {
  const ScopedSpan span(recorder_, kRead, lane, step);
  DepthFrame depth = read(frame);
  if (packs_samples) depth.packed = pack_samples(depth.sparse.metres);
  const std::scoped_lock lock(mutex_);
  waiting_.insert_or_assign(frame.index, std::move(depth));
}

DepthFrame DepthQueue::take(const Frame& frame) {
  {
    const std::scoped_lock lock(mutex_);
    if (auto found = waiting_.extract(frame.index)) return std::move(found.mapped());
  }
  const ScopedSpan span(recorder_, kRead);
  return read(frame);
}

}  // namespace phaselens
