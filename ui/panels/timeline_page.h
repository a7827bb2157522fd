#pragma once

#include <QLabel>

#include "ui/panels/chart_source.h"
#include "ui/panels/timeline_view.h"

namespace phaselens::ui {

// The timeline, above the statistics of the range that is measured on it.
class TimelinePage : public QWidget, public ChartSource {
 public:
  TimelinePage(RunLog& log, const RunDetails& details, Player& player);

  TimelineView& view() const { return *view_; }

  // Of the selected range, or else of what is in view.
  void paint_chart(QPainter& painter, QSize size) override;

 private:
  void show_statistics();

  const RunDetails& details_;
  TimelineView* view_;
  QLabel* statistics_;
};

}  // namespace phaselens::ui
