#pragma once

#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <QTableWidget>

#include "ui/model/experiment_controller.h"
#include "ui/panels/chart_source.h"

namespace phaselens::ui {

class Commands;
class PlotView;

// Starts comparisons and sweeps, and shows the outcome of any experiment.
class ComparePage : public QWidget, public ChartSource {
 public:
  ComparePage(Workspace& workspace, ExperimentController& experiments, const Commands& commands);

  void paint_chart(QPainter& painter, QSize size) override;

 private:
  QLayout* make_controls();
  void bind_commands();
  void compare();
  void list_runs();
  void show_outcome();
  void list_differences(const Outcome& outcome);
  void list_costs(const Comparison& comparison);

  Workspace& workspace_;
  ExperimentController& experiments_;
  const Commands& commands_;
  QComboBox* before_ = new QComboBox;
  QComboBox* after_ = new QComboBox;
  QPushButton* apply_ = new QPushButton("Apply this fix");
  PlotView* plot_;
  QLabel* conclusions_;
  QTableWidget* differences_ = new QTableWidget;
  QTableWidget* costs_ = new QTableWidget;
};

}  // namespace phaselens::ui
