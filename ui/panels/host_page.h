#pragma once

#include <QLabel>
#include <QTableWidget>

#include "ui/model/job_thread.h"
#include "ui/panels/chart_source.h"
#include "ui/panels/flame_graph.h"

namespace phaselens::ui {

class RunDetails;
class TimelineView;

// Where the host's time goes in the selected range, or else the whole run: a sortable table, and a
// flame graph.
class HostPage : public QWidget, public ChartSource {
  Q_OBJECT

 public:
  HostPage(const RunDetails& details, const TimelineView& timeline);

  void paint_chart(QPainter& painter, QSize size) override;

 signals:
  void failed(const QString& message);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void outdate();
  void refresh_if_due();
  void list_rows(std::span<const HostRow> rows);

  const RunDetails& details_;
  const TimelineView& timeline_;
  QLabel* range_;
  QTableWidget* table_ = new QTableWidget;
  FlameGraph* graph_ = new FlameGraph;
  bool is_outdated_ = true;
  int request_ = 0;  // answers to earlier ones are dropped
  JobThread thread_{failures_to(this, &HostPage::failed)};
};

}  // namespace phaselens::ui
