#pragma once

#include "ui/charts/series_plot.h"
#include "ui/model/run_log.h"
#include "ui/panels/chart_layers.h"
#include "ui/panels/chart_source.h"
#include "ui/panels/step_columns.h"

namespace phaselens::ui {

enum class StepFigure : std::uint8_t { wall_share, busy_time };

struct StepChartOptions {
  // These two are for the wall shares. A run that has no stages, as a trace, stays split by phase.
  bool by_stage = false;
  bool as_percent = false;
  // Nothing for the whole run.
  std::optional<StepRange> zoom = {};
  // It then has its own legend and frame axis, which on screen it shares with its neighbours.
  bool stands_alone = false;
};

// Paints the time of each step of a run, on the screen or into a file, and remembers where things went.
class StepChart {
 public:
  explicit StepChart(StepFigure figure);

  // The run may be null.
  void paint(QPainter& painter, QSize size, const RunRecord* run, const StepChartOptions& options);

  const std::vector<ChartLayer>& layers() const { return layers_; }
  const std::vector<StepColumn>& columns() const { return columns_; }
  StepRange shown() const { return shown_; }
  bool stacks() const { return figure_ == StepFigure::wall_share; }
  QRect area() const { return area_; }
  double x_of(double step) const;
  double step_at(double x) const;

 private:
  bool is_percent() const { return stacks() && options_.as_percent; }
  bool has_frame_axis() const { return !stacks() || is_percent() || options_.stands_alone; }
  double height_ms(const StepTiming& timing) const;
  void choose_scale(std::span<const StepTiming> timings);
  std::vector<double> levels_of(const StepTiming& timing) const;
  int paint_heading(QPainter& painter, const QRect& room, std::span<const StepTiming> timings,
                    bool shows_stages) const;
  void paint_axes(QPainter& painter, const RunRecord& run) const;
  void paint_series(QPainter& painter, std::span<const StepTiming> timings);
  void paint_marks(QPainter& painter, const RunRecord& run) const;

  StepFigure figure_;
  SeriesPlot plot_;
  StepChartOptions options_;
  std::vector<ChartLayer> layers_;
  std::vector<StepColumn> columns_;
  StepRange shown_{0, 1};
  QRect area_;
  double top_ms_ = 0;
};

}  // namespace phaselens::ui
