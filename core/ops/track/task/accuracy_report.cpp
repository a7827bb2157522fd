#include "core/ops/track/task/accuracy_report.h"

#include <fmt/core.h>

#include "core/base/text.h"

namespace phaselens {
namespace {

std::string some_of(const std::vector<std::string>& ids) {
  constexpr std::size_t kMostNamed = 4;
  std::vector<std::string> named;
  for (const std::string& id : std::span(ids).first(std::min(ids.size(), kMostNamed)))
    named.push_back('"' + shorten(id, 40) + '"');
  return join(named, ", ") +
         (ids.size() > kMostNamed ? fmt::format(" and {} more", ids.size() - kMostNamed) : "");
}

Figure percent_figure(const char* key, const char* label, double fraction) {
  return {key, label, fraction, fmt::format("{:.1f}%", 100 * fraction)};
}

Figure count_figure(const char* key, const char* label, std::int64_t count) {
  return {key, label, static_cast<double>(count), std::to_string(count)};
}

}  // namespace

std::string describe_coverage(const TruthScores& scores) {
  std::vector<std::string> sentences;
  const auto say = [&](const std::vector<std::string>& ids, std::string_view what) {
    if (!ids.empty()) sentences.push_back(fmt::format("{}: {}.", what, some_of(ids)));
  };
  say(scores.points_without_truth, "Not scored, since the truth has no such id");
  say(scores.points_without_rows,
      "Not scored, since their truth has no row on a tracked frame after the query's");
  say(scores.truth_without_points, "Truth not used, since no point has its id");
  say(scores.matched_in_other_case, "Matched with truth whose id is in another letter case");
  return join(sentences, " ");
}

StageReport report_accuracy(const TruthScores& scores) {
  StageReport report{.stage = std::string(kAccuracyReport)};
  const std::int64_t unscored =
      std::ssize(scores.points_without_truth) + std::ssize(scores.points_without_rows);
  const std::string coverage = describe_coverage(scores);
  if (const std::optional<TrackMetrics>& metrics = scores.metrics) {
    report.lines = fmt::format("Accuracy {}\nScored   {} of {}, on {}. {}", describe_metrics(*metrics),
                               scores.scored_points, counted(scores.scored_points + unscored, "point"),
                               counted(metrics->scored_rows, "row"), coverage);
    report.figures = {
        percent_figure("average_jaccard", "Average Jaccard", metrics->average_jaccard),
        percent_figure("pts_within_avg", "Within threshold", metrics->points_within),
        percent_figure("occlusion_accuracy", "Occlusion accuracy", metrics->occlusion_accuracy),
        count_figure("scored_rows", "Scored rows", metrics->scored_rows),
        count_figure("scored_points", "Scored points", scores.scored_points),
        count_figure("unscored_points", "Unscored points", unscored),
        count_figure("unused_truth_ids", "Unused truth ids", std::ssize(scores.truth_without_points))};
  } else {
    report.lines = "Scored   nothing. " + coverage;
  }
  report.lines = std::string(trim(report.lines)) + '\n';
  return report;
}

}  // namespace phaselens
