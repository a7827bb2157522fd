#include "core/base/tracks.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/memory.h"

namespace phaselens {

void Query::place(const Anchor& anchor) {
  if (anchor.frame == at.frame) {
    at = anchor;
    return;
  }
  std::erase_if(corrections, [&](const Anchor& other) { return other.frame == anchor.frame; });
  corrections.insert(std::ranges::upper_bound(corrections, anchor.frame, {}, &Anchor::frame), anchor);
}

std::optional<int> next_weak_frame(const Track& track, int from, int direction) {
  // 0 is sound, 1 weak and 2 hidden. A stop is where it gets worse, seen forwards, so each has one frame.
  const auto trouble = [&](int frame) {
    const TrackSample* sample = track.at(frame);
    if (sample == nullptr) return 0;
    return sample->visible ? static_cast<int>(sample->confidence < kWeakConfidence) : 2;
  };
  for (int frame = from + direction; track.frames().contains(frame); frame += direction) {
    if (trouble(frame) > trouble(frame - 1)) return frame;
  }
  return std::nullopt;
}

void require_room_for_tracks(std::size_t count, FrameRange frames) {
  const double needed = static_cast<double>(count) * frames.count() * sizeof(TrackSample);
  if (needed > usable_memory_bytes() / 2) {
    throw Error(
        fmt::format("{} points through {} frames need {:.1f} GB, over half of the usable memory. "
                    "Track fewer points or frames.",
                    count, frames.count(), needed / 1e9));
  }
}

std::vector<Track> empty_tracks(std::size_t count, FrameRange frames) {
  require_room_for_tracks(count, frames);
  return {count, Track(frames)};
}

std::vector<const Track*> pointers_to(const std::vector<Track>& tracks) {
  std::vector<const Track*> pointers;
  pointers.reserve(tracks.size());
  for (const Track& track : tracks) pointers.push_back(&track);
  return pointers;
}

std::vector<Anchor> grid_anchors(const Region& region, int side, int frame) {
  const auto centre = [&](int cell, float length) { return (cell + 0.5F) * length / side; };
  std::vector<Anchor> anchors;
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column) {
      anchors.push_back(
          {frame, region.left + centre(column, region.width), region.top + centre(row, region.height)});
    }
  }
  return anchors;
}

std::string validate(const Anchor& anchor, const ClipInfo& clip, FrameRange frames) {
  if (!clip.all_frames().contains(anchor.frame)) {
    return fmt::format("frame {} is outside the clip, whose frames are 0 to {}", anchor.frame,
                       clip.frames - 1);
  }
  if (!frames.contains(anchor.frame)) {
    return fmt::format("frame {} is outside the chosen frames {}:{}", anchor.frame, frames.begin, frames.end);
  }
  if (!clip.contains(anchor.x, anchor.y)) {
    return fmt::format("({}, {}) is outside the {}x{} picture", anchor.x, anchor.y, clip.size.width,
                       clip.size.height);
  }
  return {};
}

}  // namespace phaselens
