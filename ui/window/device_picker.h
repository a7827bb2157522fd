#pragma once

#include <QComboBox>
#include <QLabel>
#include <QPushButton>

namespace phaselens::ui {

class Workspace;

// The choice of device. With no GPU it says so, and offers OpenCL on the CPU.
class DevicePicker : public QWidget {
 public:
  DevicePicker(Workspace& workspace, QAction& show_four_phases);

  void choose_next();

 private:
  void refresh();

  Workspace& workspace_;
  QComboBox* devices_ = new QComboBox;
  QLabel* notice_;
  QPushButton* offer_ = new QPushButton;
  std::string offered_;
};

}  // namespace phaselens::ui
