#include "core/ops/track/compute/track_metrics.h"

#include <algorithm>
#include <unordered_map>

#include <fmt/core.h>

namespace phaselens {

void TrackScorer::add(int query_frame, const Track& track, const Track& truth) {
  for (int frame = std::max(query_frame + 1, frames_.begin); frame < frames_.end; ++frame) {
    if (const TrackSample* row = truth.at(frame)) add_row(track.at(frame), *row);
  }
}

void TrackScorer::add_row(const TrackSample* sample, const TrackSample& truth) {
  const bool said = sample != nullptr && sample->visible != 0;
  const bool seen = truth.visible != 0;
  ++rows_;
  truly_visible_ += seen;
  said_visible_ += said;
  visibility_right_ += said == seen;
  if (!seen || sample == nullptr) return;
  const double dx = (static_cast<double>(sample->x) - truth.x) * 256 / picture_.width;
  const double dy = (static_cast<double>(sample->y) - truth.y) * 256 / picture_.height;
  for (int i = 0; i < kThresholds; ++i) {
    const bool within = dx * dx + dy * dy < (1 << (2 * i));
    within_[i] += within;
    within_and_said_[i] += within && said;
  }
}

std::optional<TrackMetrics> TrackScorer::metrics() const {
  if (truly_visible_ == 0) return std::nullopt;
  const auto ratio = [](std::int64_t part, std::int64_t whole) {
    return static_cast<double>(part) / static_cast<double>(whole);
  };
  TrackMetrics metrics{.occlusion_accuracy = ratio(visibility_right_, rows_), .scored_rows = rows_};
  for (int i = 0; i < kThresholds; ++i) {
    const std::int64_t false_positives = said_visible_ - within_and_said_[i];
    metrics.points_within += ratio(within_[i], truly_visible_) / kThresholds;
    metrics.average_jaccard += ratio(within_and_said_[i], truly_visible_ + false_positives) / kThresholds;
  }
  return metrics;
}

std::optional<TrackMetrics> score_tracks(std::span<const Query> queries, std::span<const Track* const> tracks,
                                         std::span<const NamedTrack> truth, Size picture, FrameRange frames) {
  std::unordered_map<std::string_view, const Track*> truth_by_id;
  for (const NamedTrack& named : truth) truth_by_id.emplace(named.id, &named.track);
  TrackScorer scorer(picture, frames);
  for (std::size_t i = 0; i < queries.size(); ++i) {
    const auto partner = truth_by_id.find(queries[i].id);
    if (partner != truth_by_id.end()) scorer.add(queries[i].at.frame, *tracks[i], *partner->second);
  }
  return scorer.metrics();
}

std::string describe_metrics(const TrackMetrics& metrics) {
  return fmt::format("average Jaccard {:.1f}%, points within threshold {:.1f}%, occlusion accuracy {:.1f}%",
                     100 * metrics.average_jaccard, 100 * metrics.points_within,
                     100 * metrics.occlusion_accuracy);
}

}  // namespace phaselens
