#include "core/ops/depth/task/depth_figures.h"

#include <fmt/core.h>

#include <numeric>

#include "core/base/text.h"

namespace phaselens {
namespace {

struct Metric {
  const char* key;
  const char* label;
  double DepthScore::* value;
  int decimals;
  const char* unit;

  std::string describe(const DepthScore& score) const {
    return fmt::format("{:.{}f} {}", score.*value, decimals, unit);
  }
};

constexpr std::array<Metric, 4> kMetrics{{{"rmse_mm", "RMSE", &DepthScore::rmse_mm, 1, "mm"},
                                          {"mae_mm", "MAE", &DepthScore::mae_mm, 1, "mm"},
                                          {"irmse", "iRMSE", &DepthScore::irmse, 2, "/km"},
                                          {"imae", "iMAE", &DepthScore::imae, 2, "/km"}}};

// What was left out, scaled or paired by time.
void describe_reading(const DepthFacts& all, StageReport& report) {
  // A picture at 30 frames a second is never further than this from depth at 10.
  constexpr double kUsualSecondsApart = 0.05;
  if (all.marked_missing > 0) {
    report.lines +=
        fmt::format("Missing  {} left out, for holding a mark such as 65535 or the file's no-data value\n",
                    counted(static_cast<std::int64_t>(all.marked_missing), "pixel"));
  }
  if (all.own_size) {
    report.lines += fmt::format("Size     {}x{} depth, taken to cover the whole picture\n",
                                all.own_size->width, all.own_size->height);
  }
  if (!all.seconds_apart) return;
  const std::string apart = format_duration(1000 * *all.seconds_apart);
  report.lines += fmt::format("Pairs    by nearest time, at most {} apart\n", apart);
  if (*all.seconds_apart > kUsualSecondsApart)
    report.warnings.push_back(
        fmt::format("The depth has gaps in time: a picture is {} from the nearest.", apart));
}

}  // namespace

std::vector<Figure> depth_figures(const DepthFacts& facts) {
  std::vector<Figure> figures;
  for (const Metric& metric : kMetrics) {
    if (facts.score)
      figures.push_back(
          {metric.key, metric.label, *facts.score.*metric.value, metric.describe(*facts.score)});
  }
  const auto& [pixels, nearest, farthest] = facts.range;
  figures.push_back({"depth_scale", "Scale", facts.scale, fmt::format("{} per m", facts.scale)});
  figures.push_back({"min_m", "Nearest", nearest, fmt::format("{:.4g} m", nearest)});
  figures.push_back({"max_m", "Farthest", farthest, fmt::format("{:.4g} m", farthest)});
  figures.push_back({"valid_pixels", "Samples", static_cast<double>(pixels), std::to_string(pixels)});
  if (const std::size_t marked = facts.marked_missing; marked > 0)
    figures.push_back(
        {"marked_missing", "Marked missing", static_cast<double>(marked), std::to_string(marked)});
  return figures;
}

StageReport depth_report(const std::map<int, DepthFacts>& frames) {
  StageReport report;
  DepthFacts all{frames.begin()->second.scale, {}};
  bool is_one_scale = true;
  for (const auto& [frame, facts] : frames) {
    all.range = combine(all.range, facts.range);
    all.marked_missing += facts.marked_missing;
    all.seconds_apart = std::max(all.seconds_apart, facts.seconds_apart);
    if (!all.own_size) all.own_size = facts.own_size;
    is_one_scale = is_one_scale && facts.scale == all.scale;
    for (const Metric& metric : kMetrics) {
      if (facts.score)
        report.per_frame[std::string("frame_") + metric.key].push_back(*facts.score.*metric.value);
    }
  }
  all.range.pixels = (all.range.pixels + frames.size() / 2) / frames.size();
  report.lines = fmt::format("Depth    {}{}, {:.4g} to {:.4g} m at scale {}{}\n",
                             counted(static_cast<std::int64_t>(all.range.pixels), "sample"),
                             frames.size() > 1 ? " a frame" : "", all.range.nearest, all.range.farthest,
                             all.scale, is_one_scale ? "" : " in the first file");
  describe_reading(all, report);
  if (!report.per_frame.empty()) {
    std::vector<std::string> parts;
    DepthScore& mean = all.score.emplace();
    for (const Metric& metric : kMetrics) {
      const std::vector<double>& values = report.per_frame.at(std::string("frame_") + metric.key);
      mean.*metric.value = std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
      parts.push_back(fmt::format("{} {}", metric.label, metric.describe(mean)));
    }
    report.lines += fmt::format("Error    {}\n", join(parts, ", "));
  }
  report.figures = depth_figures(all);
  return report;
}

StageReport refined_depth_report(const std::map<int, DepthFacts>& frames) {
  StageReport report = depth_report(frames);
  if (report.per_frame.empty()) return {};
  constexpr std::string_view kError = "Error    ";
  report.lines.replace(0, report.lines.find(kError) + kError.size(), "After it ");
  report.figures.resize(kMetrics.size());
  for (Figure& figure : report.figures) figure.label += " after";
  return report;
}

}  // namespace phaselens
