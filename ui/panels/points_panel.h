#pragma once

#include <QLabel>

#include "ui/model/workspace.h"

namespace phaselens::ui {

class Commands;

// The points, and the scores against a loaded layer.
class PointsPanel : public QWidget {
 public:
  PointsPanel(Workspace& workspace, const Commands& commands);

  // The count and the buttons, for the title bar.
  QWidget* header() const { return header_; }

 private:
  void show_count();
  void show_scores();

  Workspace& workspace_;
  QWidget* header_ = new QWidget;
  QLabel* heading_;
  QLabel* hint_;
  QLabel* scores_;
  QWidget* table_;
};

}  // namespace phaselens::ui
