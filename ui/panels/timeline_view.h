#pragma once

#include <QAbstractScrollArea>
#include <optional>

#include "ui/panels/timeline_painter.h"

namespace phaselens::ui {

class Player;
class RunDetails;
class RunLog;

// Every span of the run on show, lane by lane. The wheel zooms, the right button pans, a drag measures, a
// click goes to the frame, and a double click fits a span or, beside one, the run.
class TimelineView : public QAbstractScrollArea {
  Q_OBJECT

 public:
  TimelineView(RunLog& log, const RunDetails& details, Player& player);

  // Shows the finding's step, with its spans picked out. It waits for the run's details if it must.
  void point_out(int run_id, const Finding& finding);
  // To the selected range, or without one to the whole run.
  void fit();
  const TimelineState& state() const { return state_; }

 signals:
  void selection_changed();

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  bool viewportEvent(QEvent* event) override;

 private:
  void take_details();
  void fit_scroll_bar();
  void show_times(Interval times, double margin = 0);
  TimelineLayout layout() const;
  std::optional<Timeline::Block> block_at(QPointF position) const;

  RunLog& log_;
  const RunDetails& details_;
  Player& player_;
  int run_id_ = 0;
  bool follows_run_ = true;
  TimelineState state_;
  std::optional<std::pair<int, Finding>> to_point_out_;
  QPointF pressed_at_;
  QPointF last_;
  bool is_dragging_ = false;
};

}  // namespace phaselens::ui
