#pragma once

#include <QWidget>

#include "ui/charts/series_plot.h"
#include "ui/panels/chart_layers.h"
#include "ui/panels/step_columns.h"

namespace phaselens::ui {

class Player;
class RunLog;

// Time per step of the run on show. Clicking a step moves the playhead to its frame.
class FrameChart : public QWidget {
 public:
  enum class Figure : std::uint8_t { wall_share, busy_time };

  FrameChart(Figure figure, const RunLog& log, Player& player);

  // For the wall shares. A run that has no stages, as a trace, stays split by phase.
  void split_by_stage(bool by_stage);
  const std::vector<ChartLayer>& layers() const { return layers_; }

  int plotted_steps() const { return columns_.empty() ? 0 : columns_.back().end_step; }
  QRect plot_area() const;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  bool event(QEvent* event) override;

 private:
  void replot();
  double height_ms(const StepTiming& timing) const;
  void choose_scale(std::span<const StepTiming> timings);
  void paint_legend(QPainter& painter, QRect room) const;
  void paint_axes(QPainter& painter) const;
  void paint_passes(QPainter& painter) const;
  void paint_marks(QPainter& painter) const;
  double x_of(double step) const;
  const StepTiming* timing_at(double x) const;
  QString describe_step(const StepTiming& timing) const;

  Figure figure_;
  const RunLog& log_;
  Player& player_;
  SeriesPlot plot_;
  bool wants_stages_ = false;
  bool shows_stages_ = false;
  std::vector<ChartLayer> layers_;
  bool is_stale_ = true;
  QPixmap plotted_;
  int plotted_run_ = 0;
  int planned_steps_ = 1;
  std::vector<StepColumn> columns_;
  std::vector<std::pair<int, int>> backward_passes_;
  std::vector<double> overflowing_steps_;
  double top_ms_ = 0;
};

}  // namespace phaselens::ui
