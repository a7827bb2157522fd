#include "core/ops/track/compute/track_metrics.h"

#include <algorithm>
#include <unordered_map>

#include <fmt/core.h>

#include "core/base/text.h"

namespace phaselens {

std::vector<const NamedTrack*> pair_by_id(std::span<const Query> queries, std::span<const NamedTrack> truth) {
  std::unordered_map<std::string_view, const NamedTrack*> spare;
  for (const NamedTrack& named : truth) spare.emplace(named.id, &named);
  std::vector<const NamedTrack*> partners(queries.size());
  struct Candidates {
    std::vector<std::size_t> queries;
    std::vector<const NamedTrack*> truth;
  };
  std::unordered_map<std::string, Candidates> by_lower_case;
  for (std::size_t i = 0; i < queries.size(); ++i) {
    if (const auto exact = spare.extract(queries[i].id)) {
      partners[i] = exact.mapped();
    } else {
      by_lower_case[to_lower(queries[i].id)].queries.push_back(i);
    }
  }
  for (const auto& [id, named] : spare) by_lower_case[to_lower(id)].truth.push_back(named);
  for (const auto& [id, left] : by_lower_case) {
    if (left.queries.size() == 1 && left.truth.size() == 1)
      partners[left.queries.front()] = left.truth.front();
  }
  return partners;
}

bool TrackScorer::add(int query_frame, const Track& track, const Track& truth,
                      std::span<const Anchor> corrections) {
  const std::int64_t rows_before = rows_;
  for (int frame = std::max(query_frame + 1, frames_.begin); frame < frames_.end; ++frame) {
    const TrackSample* row = truth.at(frame);
    if (row != nullptr && std::ranges::count(corrections, frame, &Anchor::frame) == 0)
      add_row(track.at(frame), *row);
  }
  return rows_ > rows_before;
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

TruthScores score_tracks(std::span<const Query> queries, std::span<const Track* const> tracks,
                         std::span<const NamedTrack> truth, Size picture, FrameRange frames) {
  const std::vector<const NamedTrack*> partners = pair_by_id(queries, truth);
  std::vector<bool> is_used(truth.size());
  TrackScorer scorer(picture, frames);
  TruthScores scores;
  for (std::size_t i = 0; i < queries.size(); ++i) {
    const std::string& id = queries[i].id;
    if (partners[i] == nullptr) {
      scores.points_without_truth.push_back(id);
      continue;
    }
    is_used[partners[i] - truth.data()] = true;
    if (partners[i]->id != id) scores.matched_in_other_case.push_back(id);
    if (scorer.add(queries[i].at.frame, *tracks[i], partners[i]->track, queries[i].corrections)) {
      ++scores.scored_points;
    } else {
      scores.points_without_rows.push_back(id);
    }
  }
  for (std::size_t i = 0; i < truth.size(); ++i) {
    if (!is_used[i]) scores.truth_without_points.push_back(truth[i].id);
  }
  scores.metrics = scorer.metrics();
  return scores;
}

std::string describe_metrics(const TrackMetrics& metrics) {
  return fmt::format("average Jaccard {:.1f}%, points within threshold {:.1f}%, occlusion accuracy {:.1f}%",
                     100 * metrics.average_jaccard, 100 * metrics.points_within,
                     100 * metrics.occlusion_accuracy);
}

}  // namespace phaselens
