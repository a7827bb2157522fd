#include "core/formats/text_report.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/formats/node_tables.h"
#include "core/profile/python_names.h"
#include "core/profile/short_names.h"

namespace phaselens {
namespace {

std::string phase_table(const Summary& summary) {
  const SteadyState& steady = summary.steady;
  std::string table = fmt::format("\n{:<16}{:>17}{:>12}\n", "Per warm frame", "wall share", "busy time");
  for (const Phase phase : kPhases) {
    const bool is_main = phase <= kMainPhases.back();
    if (!is_main && steady.phases_ms[phase] == 0) continue;
    if (summary.origin == Origin::recorded_program && summary.phases_ms[phase] + steady.busy_ms[phase] == 0) {
      table += fmt::format("  {:<14}{:>11}\n", phase_name(phase), "not seen");
      continue;
    }
    table += fmt::format("  {:<14}{:>11}", phase_name(phase), format_duration(steady.phases_ms[phase]));
    if (phase != Phase::idle)
      table += fmt::format("{:>5.0f}%", steady.percent_of_work(steady.phases_ms[phase]));
    table += is_main ? fmt::format("{:>12}\n", format_duration(steady.busy_ms[phase])) : "\n";
  }
  return table;
}

// With one operator the phases say it all.
std::string stage_table(const SteadyState& steady) {
  const auto computes = [](const StageCost& cost) { return cost.phases_ms[Phase::kernel] > 0; };
  if (std::ranges::count_if(steady.stages, computes) < 2) return {};
  std::string table = fmt::format("\n{:<16}{:>17}", "By stage", "wall share");
  for (const Phase phase : kMainPhases) table += fmt::format("{:>12}", phase_name(phase));
  for (const StageCost& cost : steady.stages) {
    table += fmt::format("\n  {:<14}{:>11}{:>5.0f}%", cost.stage.text(), format_duration(cost.working_ms()),
                         steady.percent_of_work(cost.working_ms()));
    for (const Phase phase : kMainPhases)
      table +=
          fmt::format("{:>12}", cost.phases_ms[phase] > 0 ? format_duration(cost.phases_ms[phase]) : "-");
  }
  return table + '\n';
}

constexpr std::size_t kMostRows = 12;

// The first column of a table's first rows. A C++ kernel's name can run to thousands of characters.
class NameColumn {
 public:
  template <class Rows, class Name>
  NameColumn(const Rows& rows, const Name& name_of) : all_rows_(rows.size()) {
    for (const auto& row : std::span(rows).first(std::min(rows.size(), kMostRows)))
      names_.push_back(without_long_path(plain_kernel_name(name_of(row))));
    names_ = shorten_apart(names_, kWidest - 1);
    for (const std::string& name : names_) width_ = std::max(width_, std::min(name.size(), kWidest));
  }

  std::size_t rows() const { return names_.size(); }
  std::string title(std::string_view text) const { return fmt::format("\n{:<{}}", text, width_ + 2); }
  std::string name(std::size_t row) const { return fmt::format("  {:<{}}", names_[row], width_); }
  std::string and_more() const {
    return all_rows_ > rows() ? fmt::format("  and {} more\n", all_rows_ - rows()) : "";
  }

 private:
  static constexpr std::size_t kWidest = 64;

  std::size_t all_rows_;
  std::vector<std::string> names_;
  std::size_t width_ = 22;
};

std::string change_table(std::string_view title, std::span<const CostChange> rows) {
  if (rows.empty()) return {};
  const NameColumn names(rows, [](const CostChange& row) { return row.name; });
  std::string table = names.title(title) + fmt::format("{:>12}{:>12}{:>12}\n", "before", "after", "change");
  for (std::size_t i = 0; i < names.rows(); ++i) {
    const CostChange& row = rows[i];
    if (row.before_ms + row.after_ms == 0) continue;
    table +=
        names.name(i) + fmt::format("{:>12}{:>12}{:>12}\n", format_duration(row.before_ms),
                                    format_duration(row.after_ms), format_difference(row.difference_ms()));
  }
  return table + names.and_more();
}

std::string kernel_table(const Summary& summary) {
  if (summary.kernels.empty()) return {};
  const NameColumn names(summary.kernels, [](const KernelTotal& kernel) { return kernel.name.text(); });
  std::string table =
      names.title("Kernels, whole run") + fmt::format("{:>9}{:>12}{:>12}\n", "calls", "total", "mean");
  for (std::size_t i = 0; i < names.rows(); ++i) {
    const KernelTotal& kernel = summary.kernels[i];
    table += names.name(i) + fmt::format("{:>9}{:>12}{:>12}", kernel.count, format_duration(kernel.total_ms),
                                         format_duration(kernel.mean_ms()));
    if (kernel.near_timer_floor) {
      table += fmt::format("  at most: an empty kernel reads {}", format_duration(summary.timer_floor_ms));
    }
    table += '\n';
  }
  const auto rest = std::span(summary.kernels).subspan(names.rows());
  double rest_ms = 0;
  for (const KernelTotal& kernel : rest) rest_ms += kernel.total_ms;
  if (!rest.empty())
    table += fmt::format("  and {} more, which take {} together\n", rest.size(), format_duration(rest_ms));
  return node_tables(NodeTrees(summary)) + table;
}

std::string host_table(std::span<const HostRow> rows) {
  if (rows.empty()) return {};
  const NameColumn names(rows, [](const HostRow& row) { return row.name.text(); });
  std::string table =
      names.title("Host, whole run") + fmt::format("{:>9}{:>12}{:>12}  phase\n", "calls", "total", "self");
  for (std::size_t i = 0; i < names.rows(); ++i) {
    const HostRow& row = rows[i];
    table += names.name(i) + fmt::format("{:>9}{:>12}{:>12}  {}\n", row.count, format_duration(row.total_ms),
                                         format_duration(row.self_ms), phase_name(row.phase));
  }
  return table + names.and_more();
}

}  // namespace

std::string describe_whole_run(const Summary& summary) {
  const bool has_more_steps = summary.steps != summary.frames;
  return fmt::format("{}{} in {}; the first{} took {}", counted(summary.frames, "frame"),
                     has_more_steps ? fmt::format(" ({} steps, forward and backward)", summary.steps) : "",
                     format_duration(summary.wall_ms), has_more_steps ? " step" : "",
                     format_duration(summary.first_frame_ms));
}

std::string describe_steady_state(const SteadyState& steady) {
  return fmt::format("{:.1f} frames/s over {}{}; median {}, p95 {}, p99 {}", steady.fps,
                     counted(steady.frames, "warm frame"),
                     steady.steps != steady.frames ? fmt::format(" ({} steps)", steady.steps) : "",
                     format_duration(steady.frame_ms.median), format_duration(steady.frame_ms.p95),
                     format_duration(steady.frame_ms.p99));
}

std::string text_report(const Summary& summary) {
  const SteadyState& steady = summary.steady;
  std::string report;
  if (summary.description) {
    for (const StageReport& stage : summary.description->reports) report += stage.lines;
  }
  for (const Finding& finding : summary.findings) {
    report += fmt::format("{:<9}{}\n{:<9}{}\n", &finding == summary.findings.data() ? "Verdict" : "Also",
                          finding.message, "", finding.fix);
    if (!finding.prediction.empty()) report += fmt::format("{:<9}{}\n", "", finding.prediction);
  }
  for (const std::string& caveat : summary.caveats) report += fmt::format("Note     {}\n", caveat);
  report += fmt::format("Device   {}: {}\n", summary.device.id, summary.device.name);
  if (summary.card_clocks.samples > 0)
    report += fmt::format("Card     {}\n", describe_clocks(summary.card_clocks));
  report += fmt::format("Run      {}\n", describe_whole_run(summary));
  if (steady.frames == 0)
    return report + "Steady   no warm frames; add --repeat 10 to measure some\n" + kernel_table(summary);

  report += fmt::format("Steady   {}\n", describe_steady_state(steady));
  if (summary.totals.kernel_count > 0) {
    report += fmt::format("Clocks   launch only {}, synchronised {}, device events {} per warm frame\n",
                          format_duration(summary.clocks.launch_only_ms),
                          format_duration(summary.clocks.synchronized_ms),
                          format_duration(summary.clocks.device_events_ms));
  }
  return report + phase_table(summary) + stage_table(steady) + kernel_table(summary) +
         host_table(summary.host);
}

std::string describe_comparison(const Comparison& comparison) {
  std::string text = comparison.conclusion() + '\n';
  for (const std::string& caveat : comparison.caveats()) text += caveat + '\n';
  return text + change_table("Wall share per " + comparison.frame.name, comparison.phases) +
         change_table("Kernels per " + comparison.frame.name, comparison.kernels);
}

std::string describe_plot(const Plot& plot) {
  std::string text = plot.title + '\n';
  for (const Curve& curve : plot.curves) {
    text += fmt::format("\n  {}\n  {:>24}{:>24}\n", curve.name, plot.x_label, plot.y_label);
    for (const auto [x, y] : curve.points) text += fmt::format("  {:>24.6g}{:>24.3g}\n", x, y);
  }
  for (const Bar& bar : plot.bars) {
    text += fmt::format("\n  {}\n", bar.name);
    for (const BarPart& part : bar.parts)
      text += fmt::format("    {:<22}{:>12}\n", part.name, format_duration(part.milliseconds));
  }
  return text + '\n' + join(plot.conclusions, "\n") + '\n';
}

}  // namespace phaselens
