#pragma once

#include <QLabel>

namespace phaselens::ui {

class Commands;
class TrackPlot;
class Workspace;

// The points' rows beside the selected ones' plot and measurements.
class TrackEditor : public QWidget {
 public:
  TrackEditor(Workspace& workspace, const Commands& commands);

  // Its buttons, for its dock's title bar to take.
  QWidget* header() const { return header_; }

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void build_header(const Commands& commands, TrackPlot& plot);
  void show_measures();

  Workspace& workspace_;
  QWidget* header_ = new QWidget(this);
  QLabel* measures_;
};

}  // namespace phaselens::ui
