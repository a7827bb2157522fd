#pragma once

#include <QToolBar>

namespace phaselens::ui {

class Commands;
class Workspace;

// A strip above the panels that says what PhaseLens is for, and offers the ways to begin. It goes by itself
// once something other than the sample is opened.
class Welcome : public QToolBar {
 public:
  Welcome(Workspace& workspace, const Commands& commands);

  void show_unless_dismissed();

 private:
  QAction* toggle_;
};

}  // namespace phaselens::ui
