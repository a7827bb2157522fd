#pragma once

#include <QLabel>
#include <QProgressBar>
#include <QStatusBar>
#include <optional>

namespace phaselens::ui {

class Commands;
class Workspace;

// The run's headline figures, progress with a way to cancel, and the cursor's position.
class StatusLine : public QStatusBar {
 public:
  StatusLine(Workspace& workspace, const Commands& commands);

  void show_cursor(std::optional<QPointF> position);

 private:
  void show_figures();
  void show_progress();

  Workspace& workspace_;
  bool has_cursor_ = false;
  QLabel* figures_;
  QLabel* place_;
  QLabel* activity_;
  QProgressBar* bar_ = new QProgressBar;
  QWidget* progress_ = new QWidget;
};

}  // namespace phaselens::ui
