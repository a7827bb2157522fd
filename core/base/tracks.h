#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/frame_source.h"
#include "core/base/track_sample.h"

namespace phaselens {

inline constexpr int kMaxPoints = 1'000'000;
// A visible sample with less confidence than this deserves a look.
inline constexpr float kWeakConfidence = 0.5F;

// A position that the user gave, on one frame.
struct Anchor {
  int frame = 0;
  float x = 0;
  float y = 0;

  bool operator==(const Anchor&) const = default;
};

struct Query {
  std::string id;
  Anchor at;
  // On other frames, at most one each. The track passes through each, from both sides.
  std::vector<Anchor> corrections = {};

  // Moves the query if the anchor is on its frame; otherwise adds or replaces a correction.
  void place(const Anchor& anchor);

  bool operator==(const Query&) const = default;
};

// One point's samples over a range of frames, some of which may not be known yet.
class Track {
 public:
  Track() = default;
  explicit Track(FrameRange frames) : frames_(frames), samples_(frames.count(), kUnknown) {}

  FrameRange frames() const { return frames_; }
  // The range grows to reach a later frame.
  void set(int frame, const TrackSample& sample) {
    if (frame >= frames_.end) {
      frames_.end = frame + 1;
      samples_.resize(frames_.count(), kUnknown);
    }
    samples_[frame - frames_.begin] = sample;
  }

  // Null where nothing is known.
  const TrackSample* at(int frame) const {
    if (!frames_.contains(frame)) return nullptr;
    const TrackSample& sample = samples_[frame - frames_.begin];
    return sample.confidence < 0 ? nullptr : &sample;
  }

  bool operator==(const Track&) const = default;

 private:
  static constexpr TrackSample kUnknown{0, 0, -1, 0};

  FrameRange frames_;
  std::vector<TrackSample> samples_;
};

// A sample for whichever point has this key.
struct KeyedSample {
  std::uint64_t key = 0;
  int frame = 0;
  TrackSample sample;
};

// The next frame in the direction (1 or -1) on which the point turns hidden or weak.
std::optional<int> next_weak_frame(const Track& track, int from, int direction);

// Throws Error if that many tracks would not fit this machine's memory.
void require_room_for_tracks(std::size_t count, FrameRange frames);

std::vector<Track> empty_tracks(std::size_t count, FrameRange frames);

std::vector<const Track*> pointers_to(const std::vector<Track>& tracks);

// A further value for some samples of some tracks.
struct TrackColumn {
  std::string name;
  std::vector<std::map<int, float>> by_track;  // then by frame
};

struct NamedTrack {
  std::string id;
  Track track;
};

struct Region {
  float left = 0;
  float top = 0;
  float width = 0;
  float height = 0;
};

// The centres of side x side equal cells, row by row.
std::vector<Anchor> grid_anchors(const Region& region, int side, int frame);

// Why an anchor cannot be tracked in this part of the clip; empty when it can.
std::string validate(const Anchor& anchor, const ClipInfo& clip, FrameRange frames);

}  // namespace phaselens
