#include <fmt/core.h>

#include <cmath>

#include "core/base/text.h"
#include "core/run/experiments/sweep.h"

namespace phaselens {
namespace {

// Returns whether they cross.
bool mark_crossings(const Curve& a, const Curve& b, const std::string& unit, Plot& plot) {
  const std::size_t marks = plot.marks.size();
  const auto between = [&](double from, double to, double share) {
    return plot.is_logarithmic ? from * std::pow(to / from, share) : from + (to - from) * share;
  };
  const auto lead = [&](std::size_t i) {
    return plot.is_logarithmic ? std::log(a.points[i].y / b.points[i].y) : a.points[i].y - b.points[i].y;
  };
  for (std::size_t i = 1; i < a.points.size(); ++i) {
    if ((lead(i - 1) < 0) == (lead(i) < 0)) continue;
    const double share = lead(i - 1) / (lead(i - 1) - lead(i));
    const PlotPoint at{between(a.points[i - 1].x, a.points[i].x, share),
                       between(a.points[i - 1].y, a.points[i].y, share)};
    const bool a_wins = lead(i) < 0;
    plot.marks.push_back({at, (a_wins ? a : b).name + " overtakes"});
    plot.conclusions.push_back(fmt::format("{} overtakes {} at about {:.{}f} ({}).", (a_wins ? a : b).name,
                                           (a_wins ? b : a).name, at.x, at.x < 10 ? 1 : 0, unit));
  }
  return plot.marks.size() > marks;
}

// At the last value.
std::string repayment(const SweptDevice& faster, const SweptDevice& slower) {
  const PlotPoint last = faster.frame_ms.points.back();
  const double saved_ms = slower.frame_ms.points.back().y - last.y;
  const double extra_ms = faster.start_up_ms - slower.start_up_ms;
  const std::string lead = fmt::format("At {:g}, {} saves {} a frame over {}", last.x, faster.frame_ms.name,
                                       format_duration(saved_ms), slower.frame_ms.name);
  if (extra_ms <= 0 || saved_ms <= 0) return lead + ", and starts no slower.";
  return fmt::format("{}, which repays its {} longer start-up after {}.", lead, format_duration(extra_ms),
                     counted(std::llround(std::ceil(extra_ms / saved_ms)), "frame"));
}

}  // namespace

Plot plot_sweep(const SweepAxis& axis, const std::vector<SweptDevice>& devices) {
  Plot plot{.title = "Time of a warm frame, without decoding",
            .x_label = axis.label,
            .y_label = "ms",
            .is_logarithmic = axis.name != "sparsity" && axis.values.front() > 0};
  for (std::size_t i = 0; i < devices.size(); ++i) {
    plot.curves.push_back(devices[i].frame_ms);
    for (const SweptDevice& other : std::span(devices).first(i)) {
      const bool is_faster = devices[i].frame_ms.points.back().y < other.frame_ms.points.back().y;
      const SweptDevice& faster = is_faster ? devices[i] : other;
      const SweptDevice& slower = is_faster ? other : devices[i];
      if (!mark_crossings(faster.frame_ms, slower.frame_ms, axis.label, plot))
        plot.conclusions.push_back(
            fmt::format("{} is faster than {} throughout.", faster.frame_ms.name, slower.frame_ms.name));
      plot.conclusions.push_back(repayment(faster, slower));
    }
  }
  return plot;
}

}  // namespace phaselens
