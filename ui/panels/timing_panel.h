#pragma once

#include <QComboBox>
#include <QStackedWidget>
#include <QToolButton>

#include "ui/model/run_details.h"

namespace phaselens::ui {

class Commands;
class ExperimentController;
class FramesPage;
class TimelinePage;
class Workspace;

// Charts and figures, the timeline, the kernels, experiments, and which run and range they show.
class TimingPanel : public QStackedWidget {
  Q_OBJECT

 public:
  enum Page : std::uint8_t { kFrames, kTimeline, kKernels, kCompare, kHost, kNetwork };

  TimingPanel(Workspace& workspace, ExperimentController& experiments, const Commands& commands);

  // The tabs and the list of runs, for the caller to place.
  QWidget* header() const { return header_; }
  void show_page(int page);
  void point_out(const Finding& finding);
  // That of the page on show, for a file.
  void paint_chart(QPainter& painter, QSize size) const;

 signals:
  // It has something to show, and should be brought into view.
  void wanted();

 private:
  void build_header();
  void bind_commands();
  void list_runs();
  void show_selection();

  Workspace& workspace_;
  const Commands& commands_;
  RunDetails details_;
  FramesPage* frames_;
  TimelinePage* timeline_;
  QWidget* header_ = new QWidget;
  QToolButton* selection_ = new QToolButton;
  QComboBox* runs_ = new QComboBox;
};

}  // namespace phaselens::ui
