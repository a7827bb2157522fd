#pragma once

#include <QLabel>

#include "ui/model/workspace.h"

namespace phaselens::ui {

class Commands;

// The points, and the scores against a loaded layer.
class PointsPanel : public QWidget {
 public:
  PointsPanel(Workspace& workspace, const Commands& commands);

 private:
  void show_count();
  void show_scores();

  Workspace& workspace_;
  QLabel* heading_;
  QLabel* hint_;
  QLabel* scores_;
  QWidget* table_;
};

}  // namespace phaselens::ui
