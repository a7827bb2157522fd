#include "core/pipeline/pass_plan.h"

namespace phaselens {
namespace {

// Empty if no frame can be left out.
std::vector<int> pick_frames(std::span<Stage* const> stages, FrameRange frames, Direction direction,
                             FrameRange forced) {
  if (frames == forced) return {};
  std::vector<FrameRange> needs(stages.size());
  std::ranges::transform(stages, needs.begin(), [&](const Stage* stage) { return stage->needs(direction); });
  std::vector<int> picked;
  for (int frame = frames.begin; frame < frames.end; ++frame) {
    bool is_needed = forced.contains(frame);
    for (std::size_t i = 0; i < stages.size(); ++i)
      is_needed = is_needed || (needs[i].contains(frame) && !stages[i]->skips(frame));
    if (is_needed) picked.push_back(frame);
  }
  return std::ssize(picked) == frames.count() ? std::vector<int>() : picked;
}

}  // namespace

std::vector<Pass> plan_passes(std::span<Stage* const> stages, FrameRange at_least) {
  std::vector<Pass> passes;
  for (const Direction direction : {Direction::forward, Direction::backward}) {
    const FrameRange forced = direction == Direction::forward ? at_least : FrameRange{};
    FrameRange frames = forced;
    for (const Stage* stage : stages) frames = hull(frames, stage->needs(direction));
    if (frames.count() > 0)
      passes.push_back({frames, direction, pick_frames(stages, frames, direction, forced)});
  }
  return passes;
}

int count_steps(std::span<const Pass> passes) {
  int steps = 0;
  for (const Pass& pass : passes) steps += pass.steps();
  return steps;
}

}  // namespace phaselens
