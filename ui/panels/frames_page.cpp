#include "ui/panels/frames_page.h"

#include "ui/panels/figures_panel.h"
#include "ui/style/widgets.h"

namespace phaselens::ui {

FramesPage::FramesPage(RunLog& log, const RunDetails& details, Player& player)
    : log_(log),
      wall_shares_(new FrameChart(StepFigure::wall_share, log, player)),
      busy_times_(new FrameChart(StepFigure::busy_time, log, player)) {
  auto* charts = new QVBoxLayout;
  charts->setContentsMargins(0, 2, 0, 2);
  for (FrameChart* chart : {wall_shares_, busy_times_}) {
    charts->addWidget(chart, 1);
    connect(chart, &FrameChart::zoom_wanted, this, &FramesPage::zoom_to);
  }
  QBoxLayout* layout = lay_out(*this, QBoxLayout::LeftToRight, {}, 0);
  layout->addLayout(charts, 1);
  layout->addWidget(make_rule(Qt::Vertical));
  layout->addWidget(new FiguresPanel(log, details));
  connect(&log, &RunLog::list_changed, this, [this] {
    if (options_.zoom && (log_.shown() == nullptr || log_.shown()->id != zoomed_run_)) zoom_to(std::nullopt);
  });
}

void FramesPage::split_by_stage(bool by_stage) {
  options_.by_stage = by_stage;
  apply_options();
}

void FramesPage::show_percent(bool as_percent) {
  options_.as_percent = as_percent;
  busy_times_->setVisible(!as_percent);
  apply_options();
}

std::optional<StepRange> FramesPage::selected_steps() const {
  if (!log_.selection()) return std::nullopt;
  const StepRange steps = steps_touched(log_.shown()->profile->steps, *log_.selection());
  return steps.count() > 0 ? std::optional(steps) : std::nullopt;
}

void FramesPage::fit() { zoom_to(selected_steps()); }

void FramesPage::zoom_to(std::optional<StepRange> steps) {
  const RunRecord* run = log_.shown();
  options_.zoom.reset();
  if (run != nullptr && steps && steps->count() < run->planned_steps()) {
    // Some of what is in view has been measured.
    const int last_first =
        std::min(run->planned_steps() - steps->count(), static_cast<int>(run->timings.size()) - 1);
    const int first = std::max(0, std::min(steps->first, last_first));
    options_.zoom = {first, first + steps->count()};
    zoomed_run_ = run->id;
  }
  apply_options();
}

void FramesPage::apply_options() {
  for (FrameChart* chart : {wall_shares_, busy_times_}) chart->set_options(options_);
}

void FramesPage::paint_chart(QPainter& painter, QSize size) {
  StepChartOptions options = options_;
  options.stands_alone = true;
  if (const auto steps = selected_steps()) options.zoom = steps;
  if (!options.as_percent) size.setHeight(size.height() / 2 - 3);
  StepChart(StepFigure::wall_share).paint(painter, size, log_.shown(), options);
  if (options.as_percent) return;
  painter.translate(0, size.height() + 6);
  StepChart(StepFigure::busy_time).paint(painter, size, log_.shown(), options);
}

}  // namespace phaselens::ui
