#pragma once

#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <QTableWidget>

#include "ui/model/experiment_controller.h"

namespace phaselens::ui {

class PlotView;

// Starts comparisons and sweeps, and shows the outcome of any experiment.
class ComparePage : public QWidget {
 public:
  ComparePage(Workspace& workspace, ExperimentController& experiments);

 private:
  QLayout* make_controls();
  void list_runs();
  void list_axes();
  void show_outcome();

  Workspace& workspace_;
  ExperimentController& experiments_;
  QComboBox* before_ = new QComboBox;
  QComboBox* after_ = new QComboBox;
  QPushButton* compare_ = new QPushButton("Compare");
  QComboBox* axis_ = new QComboBox;
  QPushButton* sweep_ = new QPushButton("Sweep");
  QPushButton* apply_ = new QPushButton("Apply this fix");
  std::vector<SweepAxis> axes_;
  PlotView* plot_;
  QLabel* conclusions_;
  QTableWidget* table_ = new QTableWidget;
};

}  // namespace phaselens::ui
