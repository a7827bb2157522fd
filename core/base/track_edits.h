#pragma once

#include <span>

#include "core/base/tracks.h"

namespace phaselens {

// The user's word on whether a point is seen on these frames.
struct VisibilityMark {
  FrameRange frames;
  bool is_visible = false;

  bool operator==(const VisibilityMark&) const = default;
};

// What the user lays over a track. None of it needs tracking again, and the tracker's samples stay beneath.
struct TrackEdits {
  static constexpr FrameRange kEveryFrame{0, kEndlessFrames};

  // In order, and none overlaps another.
  std::vector<VisibilityMark> marks = {};
  // The track has no samples outside it.
  FrameRange extent = kEveryFrame;
  std::optional<Rgb> color = {};
  std::string group = {};

  // With nothing, the frames go back to the tracker's verdict.
  void mark(FrameRange frames, std::optional<bool> is_visible);
  bool changes_samples() const { return !marks.empty() || extent != kEveryFrame; }
  // Nothing outside the extent.
  std::optional<TrackSample> apply(int frame, TrackSample sample) const;
  // The part of the edited track that lies in `frames`.
  Track apply(const Track& tracked, FrameRange frames = kEveryFrame) const;

  bool operator==(const TrackEdits&) const = default;
};

// The frames that are in both; empty if there are none.
FrameRange overlap(FrameRange a, FrameRange b);

// The query and its corrections, in the order of their frames.
std::vector<Anchor> anchors_of(const Query& query);

// The frames to run over, so that the queries' tracks cover `wanted`: a track starts from its anchors.
FrameRange frames_to_track(std::span<const Query> queries, FrameRange wanted);

}  // namespace phaselens
