#include "ui/panels/timing_panel.h"

#include <QCheckBox>
#include <QTabBar>

#include "ui/commands/commands.h"
#include "ui/panels/compare_page.h"
#include "ui/panels/frames_page.h"
#include "ui/panels/host_page.h"
#include "ui/panels/kernels_page.h"
#include "ui/panels/network_page.h"
#include "ui/panels/timeline_page.h"
#include "ui/style/theme.h"
#include "ui/style/widgets.h"

namespace phaselens::ui {
namespace {

// In the order of the pages.
constexpr std::array kPageCommands{Command::frames_page,  Command::timeline_page, Command::kernels_page,
                                   Command::compare_page, Command::host_page,     Command::network_page};

QCheckBox* make_tick_box(QAction* action) {
  auto* box = new QCheckBox(action->text());
  box->setToolTip(action->toolTip());
  box->setFocusPolicy(Qt::TabFocus);
  QObject::connect(box, &QCheckBox::clicked, action, &QAction::trigger);
  QObject::connect(action, &QAction::toggled, box, &QCheckBox::setChecked);
  return box;
}

}  // namespace

TimingPanel::TimingPanel(Workspace& workspace, ExperimentController& experiments, const Commands& commands)
    : workspace_(workspace),
      commands_(commands),
      details_(workspace.log()),
      frames_(new FramesPage(workspace.log(), details_, workspace.player())),
      timeline_(new TimelinePage(workspace.log(), details_, workspace.player())) {
  RunLog& log = workspace.log();
  style_as_panel(*this);
  auto* host = new HostPage(details_, timeline_->view());
  addWidget(frames_);
  addWidget(timeline_);
  addWidget(new KernelsPage(log, details_));
  addWidget(new ComparePage(workspace, experiments, commands));
  addWidget(host);
  addWidget(new NetworkPage(log));
  build_header();
  bind_commands();
  show_selection();

  connect(&details_, &RunDetails::failed, &workspace,
          [&workspace](const QString& text) { emit workspace.message(Severity::error, text); });
  connect(host, &HostPage::failed, &details_, &RunDetails::failed);
  connect(runs_, &QComboBox::activated, &log, &RunLog::show);
  connect(&log, &RunLog::list_changed, this, &TimingPanel::list_runs);
  connect(&log, &RunLog::selection_changed, this, &TimingPanel::show_selection);
  connect(this, &QStackedWidget::currentChanged, &details_,
          [this](int page) { details_.set_wanted(page == kTimeline || page == kKernels || page == kHost); });
  connect(&experiments, &ExperimentController::outcome_changed, this, [this, &experiments] {
    if (!experiments.outcome().plot.title.empty()) {
      show_page(kCompare);
    } else if (currentIndex() == kCompare) {
      setCurrentIndex(kFrames);
    }
  });
}

void TimingPanel::build_header() {
  auto* tabs = new QTabBar;
  tabs->setFocusPolicy(Qt::TabFocus);
  tabs->setDrawBase(false);
  for (const Command page : kPageCommands) tabs->addTab(commands_[page]->text());
  connect(tabs, &QTabBar::currentChanged, this, &QStackedWidget::setCurrentIndex);
  connect(this, &QStackedWidget::currentChanged, tabs, &QTabBar::setCurrentIndex);
  selection_->setObjectName("selected-range");
  selection_->setProperty("role", "chip");
  selection_->setFocusPolicy(Qt::TabFocus);
  selection_->setToolTip("The figures, tables and exports follow this range.\n" +
                         commands_[Command::clear_chart_range]->toolTip());
  connect(selection_, &QToolButton::clicked, commands_[Command::clear_chart_range], &QAction::trigger);
  runs_->setObjectName("runs");
  runs_->setToolTip("The run that the charts and figures show");
  runs_->setPlaceholderText("No runs yet");
  runs_->setFocusPolicy(Qt::TabFocus);
  runs_->setMinimumWidth(240);
  runs_->setMaximumWidth(400);

  QBoxLayout* row = lay_out(*header_, QBoxLayout::LeftToRight, {}, 14);
  row->addWidget(tabs);
  row->addStretch();
  row->addWidget(selection_);
  for (const Command toggle : {Command::percent_bars, Command::by_stage}) {
    QCheckBox* box = make_tick_box(commands_[toggle]);
    row->addWidget(box);
    connect(this, &QStackedWidget::currentChanged, box,
            [box](int page) { box->setVisible(page == kFrames); });
  }
  row->addWidget(runs_, 1);
}

void TimingPanel::bind_commands() {
  const auto on = [this](Command command, const auto& effect) {
    connect(commands_[command], &QAction::triggered, this, effect);
  };
  for (int page = 0; page < std::ssize(kPageCommands); ++page)
    on(kPageCommands[page], [=, this] { show_page(page); });
  on(Command::by_stage, [this](bool is_on) {
    frames_->split_by_stage(is_on);
    show_page(kFrames);
  });
  on(Command::percent_bars, [this](bool is_on) {
    frames_->show_percent(is_on);
    show_page(kFrames);
  });
  on(Command::fit_charts, [this] {
    frames_->fit();
    timeline_->view().fit();
  });
  on(Command::clear_chart_range, [this] { workspace_.log().select(std::nullopt); });
  on(Command::range_from_charts,
     [this] { workspace_.player().set_range(workspace_.log().selected_frames()); });
  on(Command::chart_in_to_out, [this] {
    if (!workspace_.log().select_frames(workspace_.player().range()))
      emit workspace_.message(Severity::note, "The run on show has no step between the in and out frames.");
    emit wanted();
  });
}

void TimingPanel::show_page(int page) {
  setCurrentIndex(page);
  emit wanted();
}

void TimingPanel::point_out(const Finding& finding) {
  workspace_.player().set_playing(false);
  show_page(kTimeline);
  timeline_->view().point_out(workspace_.log().shown()->id, finding);
}

void TimingPanel::paint_chart(QPainter& painter, QSize size) const {
  if (auto* page = dynamic_cast<ChartSource*>(currentWidget())) page->paint_chart(painter, size);
}

void TimingPanel::list_runs() {
  const RunLog& log = workspace_.log();
  set_items(*runs_, log.labels());
  runs_->setCurrentIndex(log.shown() != nullptr ? log.shown_index() : -1);
}

void TimingPanel::show_selection() {
  const QString steps = workspace_.log().describe_selection();
  selection_->setText("Range: " + steps + "  ✕");
  selection_->setVisible(!steps.isEmpty());
  commands_[Command::clear_chart_range]->setEnabled(!steps.isEmpty());
  commands_[Command::range_from_charts]->setEnabled(!steps.isEmpty() && workspace_.clip() &&
                                                    !workspace_.player().is_live());
}

}  // namespace phaselens::ui
