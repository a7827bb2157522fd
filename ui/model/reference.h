#pragma once

#include <QString>

#include "core/formats/recording/recording.h"
#include "core/ops/track/compute/track_metrics.h"
#include "ui/model/point_set.h"

namespace phaselens::ui {

// Tracks from a file, drawn as a second layer and scored against.
struct Reference {
  struct Match {
    const NamedTrack* truth = nullptr;
    std::optional<TrackMetrics> metrics = {};
  };

  QString path;
  // Null if there are none, or the file could not be read again.
  std::shared_ptr<const std::vector<NamedTrack>> tracks;
  PointReading reading = {};
  // Of the finished tracks.
  TruthScores scores = {};
  // By the key of each point that has truth.
  std::unordered_map<std::uint64_t, Match> matches = {};

  // Sets the scores and the matches.
  void score(std::span<const PointSet::Point> points, Size picture, FrameRange frames);
};

// The truth that the recording was scored against. If it cannot be read, the recording gains a warning.
Reference restore_reference(Recording& recording, const ClipInfo& clip);

}  // namespace phaselens::ui
