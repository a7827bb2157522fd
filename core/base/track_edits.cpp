#include "core/base/track_edits.h"

#include <algorithm>

namespace phaselens {

void TrackEdits::mark(FrameRange frames, std::optional<bool> is_visible) {
  if (frames.count() == 0) return;
  std::vector<VisibilityMark> joined;
  const auto add = [&](FrameRange part, bool visible) {
    if (part.count() == 0) return;
    if (!joined.empty() && joined.back().frames.end == part.begin && joined.back().is_visible == visible) {
      joined.back().frames.end = part.end;
    } else {
      joined.push_back({part, visible});
    }
  };
  for (const VisibilityMark& old : marks) add(overlap(old.frames, {0, frames.begin}), old.is_visible);
  if (is_visible) add(frames, *is_visible);
  for (const VisibilityMark& old : marks)
    add(overlap(old.frames, {frames.end, kEndlessFrames}), old.is_visible);
  marks = std::move(joined);
}

std::optional<TrackSample> TrackEdits::apply(int frame, TrackSample sample) const {
  if (!extent.contains(frame)) return std::nullopt;
  const auto next =
      std::ranges::upper_bound(marks, frame, {}, [](const VisibilityMark& mark) { return mark.frames.end; });
  if (next == marks.end() || !next->frames.contains(frame)) return sample;
  sample.visible = static_cast<int>(next->is_visible);
  if (!next->is_visible) sample.confidence = 0;
  return sample;
}

Track TrackEdits::apply(const Track& tracked, FrameRange frames) const {
  Track edited(overlap(tracked.frames(), frames));
  for (int frame = edited.frames().begin; frame < edited.frames().end; ++frame) {
    const TrackSample* sample = tracked.at(frame);
    if (const auto kept = sample != nullptr ? apply(frame, *sample) : std::nullopt) edited.set(frame, *kept);
  }
  return edited;
}

FrameRange overlap(FrameRange a, FrameRange b) {
  const int begin = std::max(a.begin, b.begin);
  return {begin, std::max(begin, std::min(a.end, b.end))};
}

std::vector<Anchor> anchors_of(const Query& query) {
  std::vector<Anchor> anchors = query.corrections;
  anchors.push_back(query.at);
  std::ranges::sort(anchors, {}, &Anchor::frame);
  return anchors;
}

FrameRange frames_to_track(std::span<const Query> queries, FrameRange wanted) {
  const auto reach = [&](const Anchor& anchor) { wanted = hull(wanted, {anchor.frame, anchor.frame + 1}); };
  for (const Query& query : queries) {
    reach(query.at);
    std::ranges::for_each(query.corrections, reach);
  }
  return wanted;
}

}  // namespace phaselens
