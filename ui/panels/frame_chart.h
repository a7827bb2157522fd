#pragma once

#include <QWidget>

#include "ui/panels/step_chart.h"

namespace phaselens::ui {

class Player;

// Time per step of the run on show. The wheel zooms, the right button pans, a drag selects the range, a click
// goes to the frame, and a double click fits the run.
class FrameChart : public QWidget {
  Q_OBJECT

 public:
  FrameChart(StepFigure figure, RunLog& log, Player& player);

  void set_options(const StepChartOptions& options);

  // These are as it was last painted.
  const std::vector<ChartLayer>& layers() const { return chart_.layers(); }
  int plotted_steps() const { return chart_.columns().empty() ? 0 : chart_.columns().back().end_step; }
  QRect plot_area() const { return chart_.area(); }
  StepRange shown() const { return chart_.shown(); }

 signals:
  // These may reach past the run's ends. Nothing for the whole run.
  void zoom_wanted(std::optional<phaselens::StepRange> steps);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  bool event(QEvent* event) override;

 private:
  void outdate();
  void replot();
  void paint_selection(QPainter& painter, const RunRecord& run) const;
  // Null unless the run on show is the one that was painted, and has steps.
  const RunRecord* plotted_run() const;
  std::optional<int> step_under(double x) const;
  void select_between(double x, double other_x);
  QString describe_step(int step) const;

  RunLog& log_;
  Player& player_;
  StepChart chart_;
  StepChartOptions options_;
  // So that a moving playhead repaints no chart.
  QPixmap plotted_;
  bool is_stale_ = true;
  int plotted_id_ = 0;
  double pressed_x_ = 0;
  StepRange shown_when_pressed_;
  bool is_dragging_ = false;
  bool is_click_ = false;
};

}  // namespace phaselens::ui
