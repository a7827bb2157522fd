#pragma once

#include <QComboBox>
#include <QTabWidget>

#include "ui/model/run_details.h"

namespace phaselens::ui {

class ExperimentController;
class FrameChart;
class TimelineView;
class Workspace;

// The bottom of the window: charts and figures, the timeline, the kernels, experiments, and which run they
// show.
class TimingPanel : public QTabWidget {
 public:
  enum Page : std::uint8_t { kFrames, kTimeline, kKernels, kCompare, kHost, kNetwork };

  TimingPanel(Workspace& workspace, ExperimentController& experiments);

  // Puts a tick box for the action beside the list of runs.
  void add_toggle(QAction* action);

  TimelineView& timeline() const { return *timeline_; }
  void split_by_stage(bool by_stage);
  void point_out(const Finding& finding);

 private:
  QWidget* make_frames_page();
  void list_runs();

  Workspace& workspace_;
  RunDetails details_;
  TimelineView* timeline_;
  FrameChart* wall_shares_ = nullptr;
  QComboBox* runs_ = new QComboBox;
};

}  // namespace phaselens::ui
