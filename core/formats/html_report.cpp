#include "core/formats/html_report.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/formats/text_report.h"
#include "core/profile/frames.h"
#include "core/profile/kernel_table.h"
#include "core/profile/phase_colors.h"
#include "core/profile/short_names.h"
#include "core/profile/summary.h"

namespace phaselens {
namespace {

constexpr std::string_view kStyle = R"(
:root { color-scheme: light dark; --muted: #7a828e; --line: #8884; }
body { font: 15px/1.5 Inter, system-ui, sans-serif; max-width: 60em; margin: 2.5em auto; padding: 0 1.2em; }
h1 { font-size: 1.5em; margin: 0; overflow-wrap: anywhere; } h2 { font-size: 1.05em; margin: 2em 0 .5em; }
.verdict { font-size: 1.2em; font-weight: 600; } small, th { color: var(--muted); font-weight: 400; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
td, th { padding: .25em .6em; border-bottom: 1px solid var(--line); text-align: right; white-space: nowrap; }
td:first-child, th:first-child, .facts td { text-align: left; white-space: normal; overflow-wrap: anywhere; }
.facts td:first-child { color: var(--muted); white-space: nowrap; width: 8em; }
svg { width: 100%; height: 200px; border-bottom: 1px solid var(--line); }
)";

std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : shorten(text, 2000)) {
    const bool is_markup = c == '&' || c == '<' || c == '>' || c == '"' || c == '\'';
    html += is_markup ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return html;
}

std::string row(std::initializer_list<std::string> cells, std::string_view tag = "td") {
  std::string html = "<tr>";
  for (const std::string& cell : cells) html += fmt::format("<{0}>{1}</{0}>", tag, escaped(cell));
  return html + "</tr>\n";
}

std::string color_of(Phase phase) {
  const Rgb color = kPhaseColorsOnLight[phase];
  return fmt::format("#{:02x}{:02x}{:02x}", color.r, color.g, color.b);
}

std::string findings(const Summary& summary) {
  std::string html;
  for (const Finding& finding : summary.findings) {
    html +=
        fmt::format("<p><span{}>{}</span><br><small>{}</small></p>\n", html.empty() ? " class=verdict" : "",
                    escaped(finding.message), escaped(trim(finding.fix + ' ' + finding.prediction)));
  }
  for (const std::string& caveat : summary.caveats) html += "<p><small>" + escaped(caveat) + "</small></p>\n";
  return html;
}

// A column shows its slowest step, so that spikes survive.
std::string chart(std::span<const StepTiming> timings, const Summary& summary) {
  constexpr std::size_t kMostColumns = 400;
  const std::size_t columns = std::min(kMostColumns, timings.size());
  std::vector<double> warm_ms;
  std::vector<bool> is_backward;
  PassFinder passes(summary.origin);
  for (const StepTiming& timing : timings) {
    if (!timing.step.warmup) warm_ms.push_back(to_milliseconds(timing.step.wall()));
    is_backward.push_back(passes.is_backward(timing.step));
  }
  const double top_ms = warm_ms.empty() ? summary.first_frame_ms : 1.15 * describe(std::move(warm_ms)).p99;
  if (top_ms <= 0) return {};
  std::string svg;
  for (std::size_t column = 0; column < columns; ++column) {
    const std::size_t first = column * timings.size() / columns;
    const StepTiming& slowest =
        *std::ranges::max_element(timings.subspan(first, (column + 1) * timings.size() / columns - first), {},
                                  [](const StepTiming& timing) { return timing.step.wall(); });
    const bool goes_back = is_backward[&slowest - timings.data()];
    svg += fmt::format("<g><title>Frame {}{}: {}</title>", slowest.step.frame, goes_back ? ", backward" : "",
                       format_duration(to_milliseconds(slowest.step.wall())));
    if (goes_back) svg += fmt::format(R"(<rect x="{}" width="1" height="100" fill="#8883"/>)", column);
    double level = 100;
    for (const Phase phase : kPhases) {
      const double height = std::min(level, 100 * to_milliseconds(slowest.wall[phase]) / top_ms);
      level -= height;
      if (height > 0.05)
        svg += fmt::format(R"(<rect x="{}" y="{:.2f}" width="1" height="{:.2f}" fill="{}"/>)", column, level,
                           height, color_of(phase));
    }
    svg += "</g>\n";
  }
  return fmt::format(R"(<h2>Wall share of each step <small>up to {}{}</small></h2><svg viewBox="0 0 {} 100" )"
                     R"(preserveAspectRatio="none" shape-rendering="crispEdges" role="img">{}</svg>)",
                     format_duration(top_ms),
                     std::ranges::count(is_backward, true) > 0 ? "; backward passes are shaded" : "", columns,
                     svg);
}

std::string phases(const Summary& summary) {
  std::string html =
      "<table>" +
      row({"Phase", "Whole run", "Wall share of a warm frame", "Busy time of a warm frame"}, "th");
  for (const Phase phase : kPhases) {
    const auto warm = [&](double ms) { return summary.steady.frames > 0 ? format_duration(ms) : "–"; };
    html += fmt::format(
        R"(<tr><td><span style="color:{}">■</span> {}</td><td>{}</td><td>{}</td><td>{}</td></tr>)",
        color_of(phase), phase_name(phase), format_duration(summary.phases_ms[phase]),
        warm(summary.steady.phases_ms[phase]),
        phase <= kMainPhases.back() ? warm(summary.steady.busy_ms[phase]) : "");
  }
  return html + "</table>\n";
}

std::string stages(const SteadyState& steady) {
  if (steady.stages.empty()) return {};
  std::string html = "<h2>A warm frame by stage</h2><table>" +
                     row({"Stage", "Wall share", "decode", "transfer", "kernel", "sync"}, "th");
  for (const StageCost& cost : steady.stages) {
    const auto of = [&](Phase phase) {
      return cost.phases_ms[phase] > 0 ? format_duration(cost.phases_ms[phase]) : "–";
    };
    html += row({std::string(cost.stage.text()), format_duration(cost.working_ms()), of(Phase::decode),
                 of(Phase::transfer), of(Phase::kernel), of(Phase::sync)});
  }
  return html + "</table>\n";
}

std::string kernels(const Profile& profile) {
  constexpr std::size_t kMostRows = 50;
  const std::vector<KernelRow> rows = tabulate_kernels(profile);
  if (rows.empty()) return {};
  std::string html = "<h2>The costliest kernels and copies</h2><table>" +
                     row({"Name", "Count", "Total", "Median", "p95", "Rate"}, "th");
  for (const KernelRow& kernel : std::span(rows).first(std::min(kMostRows, rows.size()))) {
    html += row({shorten(plain_kernel_name(kernel.name.text()), 400), std::to_string(kernel.count),
                 format_duration(kernel.total_ms), format_duration(kernel.each_ms.median),
                 format_duration(kernel.each_ms.p95),
                 kernel.bytes_per_second > 0 ? format_bytes(kernel.bytes_per_second) + "/s" : ""});
  }
  return html + "</table>\n";
}

std::string host(std::span<const HostRow> rows) {
  constexpr std::size_t kMostRows = 50;
  if (rows.empty()) return {};
  std::string html =
      "<h2>Where the host's time goes</h2><table>" + row({"Name", "Count", "Total", "Self", "Phase"}, "th");
  for (const HostRow& own : rows.first(std::min(kMostRows, rows.size()))) {
    html += row({shorten(own.name.text(), 160), std::to_string(own.count), format_duration(own.total_ms),
                 format_duration(own.self_ms), std::string(phase_name(own.phase))});
  }
  return html + "</table>\n";
}

std::string results(const RunDescription& description) {
  std::string html;
  for (const StageReport& report : description.reports) {
    for (const Figure& figure : report.figures)
      html += row({report.stage + ": " + figure.label, figure.text});
  }
  return html.empty() ? "" : "<h2>Results</h2><table>" + html + "</table>\n";
}

std::string settings(const RunDescription& description) {
  std::string html = row({"Input", description.input});
  if (description.points > 0) html += row({"Points", std::to_string(description.points)});
  for (const auto& [stage, values] : description.settings) {
    std::vector<std::string> given;
    for (const auto& [name, value] : values) {
      if (!value.empty()) given.push_back(fmt::format("{} {}", name, shorten(value, 200)));
    }
    html += row({stage, join(given, ", ")});
  }
  return html;
}

std::string facts(const Summary& summary, const std::string& machine) {
  const SteadyState& steady = summary.steady;
  std::string html = row({"Device", summary.device.id + ": " + summary.device.name}) +
                     row({"Run", describe_whole_run(summary)});
  if (steady.frames > 0) html += row({"Steady", describe_steady_state(steady)});
  if (summary.contention) html += row({"Contention", fmt::format("{:.0f}%", 100 * *summary.contention)});
  if (steady.frames > 0 && summary.totals.kernel_count > 0) {
    html += row({"Clocks", fmt::format("launch only {}, synchronised {}, device events {} per warm frame",
                                       format_duration(summary.clocks.launch_only_ms),
                                       format_duration(summary.clocks.synchronized_ms),
                                       format_duration(summary.clocks.device_events_ms))});
  }
  if (summary.card_clocks.samples > 0) html += row({"Card", describe_clocks(summary.card_clocks)});
  if (!machine.empty()) html += row({"Machine", machine});
  if (summary.description) html += settings(*summary.description);
  return "<h2>What was measured</h2><table class=facts>" + html + "</table>\n";
}

std::string page(const Profile& profile, const std::vector<StepTiming>& timings, const Summary& summary,
                 const Recording& about) {
  const std::string& path = summary.description ? summary.description->input : about.path;
  return fmt::format(
      "<!doctype html>\n<html lang=en><meta charset=utf-8><meta name=viewport "
      "content=\"width=device-width\">\n"
      "<title>{0} – "
      "PhaseLens</title><style>{1}</style>\n<small>PhaseLens</small><h1>{0}</h1>\n{2}{3}{4}{5}{6}</html>\n",
      escaped(path.substr(path.rfind('/') + 1)), kStyle, findings(summary), chart(timings, summary),
      phases(summary) + stages(summary.steady),
      kernels(profile) + host(summary.host) + (summary.description ? results(*summary.description) : ""),
      facts(summary, about.machine));
}

}  // namespace

std::string html_report(const Profile& profile, const Recording& about) {
  const Analysis analysis(profile);
  return page(profile, analysis.timings(), analysis.summary(), about);
}

std::string html_report(const Excerpt& part, const Recording& about) {
  return page(part.profile, part.timings, part.summary, about);
}

}  // namespace phaselens
