#pragma once

#include <optional>
#include <span>

#include "core/base/tracks.h"

namespace phaselens {

// TAP-Vid's metrics, as fractions: positions are scaled to 256x256 and judged at 1, 2, 4, 8 and 16 pixels.
struct TrackMetrics {
  double average_jaccard = 0;
  double points_within = 0;
  double occlusion_accuracy = 0;
  std::int64_t scored_rows = 0;
};

// Gathers the metrics point by point. Only frames after a point's query frame count, and a frame that the
// track lacks counts as hidden and misplaced.
class TrackScorer {
 public:
  TrackScorer(Size picture, FrameRange frames) : picture_(picture), frames_(frames) {}

  // False if none of its truth counts. The frames of corrections do not: they say nothing of the tracker.
  bool add(int query_frame, const Track& track, const Track& truth, std::span<const Anchor> corrections = {});

  // Nothing while the truth has shown no visible point.
  std::optional<TrackMetrics> metrics() const;

 private:
  static constexpr int kThresholds = 5;

  void add_row(const TrackSample* sample, const TrackSample& truth);

  Size picture_;
  FrameRange frames_;
  std::int64_t rows_ = 0;
  std::int64_t truly_visible_ = 0;
  std::int64_t said_visible_ = 0;
  std::int64_t visibility_right_ = 0;
  std::int64_t within_[kThresholds] = {};
  std::int64_t within_and_said_[kThresholds] = {};
};

// The metrics, and by their ids, what is and is not in them.
struct TruthScores {
  std::optional<TrackMetrics> metrics;
  std::int64_t scored_points = 0;
  std::vector<std::string> points_without_truth;
  std::vector<std::string> points_without_rows;
  std::vector<std::string> truth_without_points;
  std::vector<std::string> matched_in_other_case;
};

// For each query, the truth with its id, or null. Letter case is ignored where that leaves one point for one
// truth.
std::vector<const NamedTrack*> pair_by_id(std::span<const Query> queries, std::span<const NamedTrack> truth);

// The tracks are in the order of `queries`.
TruthScores score_tracks(std::span<const Query> queries, std::span<const Track* const> tracks,
                         std::span<const NamedTrack> truth, Size picture, FrameRange frames);

std::string describe_metrics(const TrackMetrics& metrics);

}  // namespace phaselens
