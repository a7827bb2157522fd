#pragma once

#include <QComboBox>
#include <QLineEdit>
#include <QPushButton>

#include "ui/model/experiment_controller.h"

namespace phaselens::ui {

// What to vary, over which values, and the button that does so on every device.
class SweepControls : public QWidget {
 public:
  SweepControls(Workspace& workspace, ExperimentController& experiments);

 private:
  void list_axes();
  void show_values();
  void sweep();

  Workspace& workspace_;
  ExperimentController& experiments_;
  QComboBox* axis_ = new QComboBox;
  QLineEdit* values_ = new QLineEdit;
  std::vector<SweepAxis> axes_;
  // By an axis's name.
  std::map<std::string, std::vector<double>> chosen_values_;
};

}  // namespace phaselens::ui
