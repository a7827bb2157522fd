#include "ui/panels/timing_panel.h"

#include <QAction>
#include <QCheckBox>

#include "ui/panels/compare_page.h"
#include "ui/panels/figures_panel.h"
#include "ui/panels/frame_chart.h"
#include "ui/panels/host_page.h"
#include "ui/panels/kernels_page.h"
#include "ui/panels/network_page.h"
#include "ui/panels/timeline_view.h"
#include "ui/style/widgets.h"

namespace phaselens::ui {

TimingPanel::TimingPanel(Workspace& workspace, ExperimentController& experiments)
    : workspace_(workspace),
      details_(workspace.log()),
      timeline_(new TimelineView(details_, workspace.player())) {
  RunLog& log = workspace.log();
  setFocusPolicy(Qt::TabFocus);
  addTab(make_frames_page(), "Frames");
  addTab(timeline_, "Timeline");
  addTab(new KernelsPage(log, details_), "Kernels");
  addTab(new ComparePage(workspace, experiments), "Compare");
  auto* host = new HostPage(details_, *timeline_);
  addTab(host, "Host");
  addTab(new NetworkPage(log), "Network");

  runs_->setObjectName("runs");
  runs_->setToolTip("The run that the charts and figures show");
  runs_->setPlaceholderText("No runs yet");
  runs_->setFocusPolicy(Qt::TabFocus);
  runs_->setFixedWidth(280);
  auto* corner = new QWidget;
  lay_out(*corner, QBoxLayout::LeftToRight, {0, 2, 10, 2}, 16)->addWidget(runs_);
  setCornerWidget(corner);

  connect(&details_, &RunDetails::failed, &workspace,
          [&workspace](const QString& text) { emit workspace.message(Severity::error, text); });
  connect(host, &HostPage::failed, &details_, &RunDetails::failed);
  connect(runs_, &QComboBox::activated, &log, &RunLog::show);
  connect(&log, &RunLog::list_changed, this, &TimingPanel::list_runs);
  connect(this, &QTabWidget::currentChanged, &details_,
          [this](int page) { details_.set_wanted(page == kTimeline || page == kKernels || page == kHost); });
  connect(&experiments, &ExperimentController::outcome_changed, this, [this, &experiments] {
    if (!experiments.outcome().plot.title.empty()) {
      setCurrentIndex(kCompare);
    } else if (currentIndex() == kCompare) {
      setCurrentIndex(kFrames);
    }
  });
}

void TimingPanel::add_toggle(QAction* action) {
  auto* box = new QCheckBox(action->text());
  box->setToolTip(action->toolTip());
  box->setFocusPolicy(Qt::TabFocus);
  connect(box, &QCheckBox::clicked, action, &QAction::trigger);
  connect(action, &QAction::toggled, box, &QCheckBox::setChecked);
  static_cast<QBoxLayout*>(cornerWidget()->layout())->insertWidget(0, box);
}

void TimingPanel::split_by_stage(bool by_stage) {
  wall_shares_->split_by_stage(by_stage);
  setCurrentIndex(kFrames);
}

void TimingPanel::point_out(const Finding& finding) {
  workspace_.player().set_playing(false);
  setCurrentIndex(kTimeline);
  timeline_->point_out(workspace_.log().shown()->id, finding);
}

QWidget* TimingPanel::make_frames_page() {
  RunLog& log = workspace_.log();
  Player& player = workspace_.player();
  auto* charts = new QVBoxLayout;
  charts->setContentsMargins(0, 2, 0, 2);
  charts->addWidget(wall_shares_ = new FrameChart(FrameChart::Figure::wall_share, log, player), 1);
  charts->addWidget(new FrameChart(FrameChart::Figure::busy_time, log, player), 1);
  auto* page = new QWidget;
  QBoxLayout* layout = lay_out(*page, QBoxLayout::LeftToRight, {}, 0);
  layout->addLayout(charts, 1);
  layout->addWidget(make_rule(Qt::Vertical));
  layout->addWidget(new FiguresPanel(log));
  return page;
}

void TimingPanel::list_runs() {
  const RunLog& log = workspace_.log();
  set_items(*runs_, log.titles());
  runs_->setCurrentIndex(log.shown() != nullptr ? log.shown_index() : -1);
}

}  // namespace phaselens::ui
