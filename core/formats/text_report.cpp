#include "core/formats/text_report.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"

namespace phaselens {
namespace {

std::string phase_table(const SteadyState& steady) {
  std::string table = fmt::format("\n{:<16}{:>17}{:>12}\n", "Per warm frame", "wall share", "busy time");
  for (const Phase phase : kPhases) {
    const bool is_main = phase <= kMainPhases.back();
    if (!is_main && steady.phases_ms[phase] == 0) continue;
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

constexpr std::size_t kMostKernels = 12;

// A C++ kernel's name can run to thousands of characters.
std::string kernel_name(std::string_view name) {
  return shorten(name.substr(name.starts_with("void ") ? 5 : 0), 47);
}

template <class Rows, class Name>
std::size_t name_width(const Rows& rows, const Name& name_of) {
  std::size_t width = 22;
  for (const auto& row : rows)
    width = std::max(width, std::min<std::size_t>(kernel_name(name_of(row)).size(), 48));
  return width;
}

std::string and_more(std::size_t rows) {
  return rows > kMostKernels ? fmt::format("  and {} more\n", rows - kMostKernels) : "";
}

std::string change_table(std::string_view title, std::span<const CostChange> all_rows) {
  const auto rows = all_rows.first(std::min(all_rows.size(), kMostKernels));
  const std::size_t width = name_width(rows, [](const CostChange& row) { return row.name; });
  std::string table =
      fmt::format("\n{:<{}}{:>12}{:>12}{:>12}\n", title, width + 2, "before", "after", "change");
  for (const CostChange& row : rows) {
    if (row.before_ms + row.after_ms == 0) continue;
    table += fmt::format("  {:<{}}{:>12}{:>12}{:>12}\n", kernel_name(row.name), width,
                         format_duration(row.before_ms), format_duration(row.after_ms),
                         format_difference(row.difference_ms()));
  }
  return rows.empty() ? "" : table + and_more(all_rows.size());
}

std::string kernel_table(const Summary& summary) {
  if (summary.kernels.empty()) return {};
  const auto kernels = std::span(summary.kernels).first(std::min(summary.kernels.size(), kMostKernels));
  const std::size_t width = name_width(kernels, [](const KernelTotal& kernel) { return kernel.name.text(); });
  std::string table =
      fmt::format("\n{:<{}}{:>9}{:>12}{:>12}\n", "Kernels, whole run", width + 2, "calls", "total", "mean");
  for (const KernelTotal& kernel : kernels) {
    table += fmt::format("  {:<{}}{:>9}{:>12}{:>12}", kernel_name(kernel.name.text()), width, kernel.count,
                         format_duration(kernel.total_ms), format_duration(kernel.mean_ms()));
    if (kernel.near_timer_floor) {
      table += fmt::format("  at most: an empty kernel reads {}", format_duration(summary.timer_floor_ms));
    }
    table += '\n';
  }
  return table + and_more(summary.kernels.size());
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
  return report + phase_table(steady) + stage_table(steady) + kernel_table(summary);
}

std::string describe_comparison(const Comparison& comparison) {
  return comparison.conclusion() + '\n' + change_table("Wall share per frame", comparison.phases) +
         change_table("Kernels per frame", comparison.kernels);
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
