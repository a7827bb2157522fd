#pragma once

#include <QTableWidget>

#include "ui/panels/chart_source.h"

namespace phaselens::ui {

class RunDetails;
class RunLog;

// A sortable table of kernels and copies, and a histogram of frame times, for the selected range or else the
// run.
class KernelsPage : public QWidget, public ChartSource {
 public:
  KernelsPage(const RunLog& log, const RunDetails& details);

  // The costliest kernels as bars, beside the histogram.
  void paint_chart(QPainter& painter, QSize size) override;

 private:
  void list_kernels();

  const RunLog& log_;
  const RunDetails& details_;
  QTableWidget* table_ = new QTableWidget;
};

}  // namespace phaselens::ui
