#include "ui/panels/figures_panel.h"

#include <fmt/core.h>

#include <QEvent>

#include "core/base/text.h"
#include "ui/model/run_details.h"
#include "ui/style/icons.h"
#include "ui/style/theme.h"
#include "ui/style/widgets.h"

namespace phaselens::ui {
namespace {

const QString kNone = "–";

constexpr PerPhase<const char*> kPhaseHelp{{
    "Reading and decoding input, or waiting for the thread that does",
    "Copies to and from the device",
    "The operators' arithmetic, on whichever device",
    "The host is blocked on the device. A kernel is usually running then, so see its busy time",
    "Compiling, loading, allocating and planning",
    "Any other host work, launching included",
    "Waiting on purpose, for the next frame of playback. It is no cost, so the percentages leave it out",
}};

QLabel* add_value(QGridLayout& grid, int row, int column, const QString& widest, const char* role = "") {
  QLabel* label = make_label(kNone, role);
  label->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  label->setFixedWidth(label->fontMetrics().horizontalAdvance(widest));
  grid.addWidget(label, row, column);
  return label;
}

QLabel* add_name(QGridLayout& grid, int row, int column, const QString& name, const QString& help) {
  QLabel* label = make_label(name);
  label->setToolTip(help);
  grid.addWidget(label, row, column);
  return label;
}

QGridLayout* make_grid() {
  auto* grid = new QGridLayout;
  grid->setHorizontalSpacing(6);
  grid->setVerticalSpacing(2);
  return grid;
}

}  // namespace

FiguresPanel::FiguresPanel(const RunLog& log, const RunDetails& details) {
  setObjectName("figures");
  setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Preferred);
  setMaximumHeight(260);
  QBoxLayout* layout = lay_out(*this, QBoxLayout::LeftToRight, {14, 4, 14, 8}, 24);
  layout->addLayout(make_phase_table());
  layout->addLayout(make_clock_table());
  layout->addWidget(make_stage_table());
  paint_swatches();
  show_summary({});
  const auto show_times = [this, &log, &details] {
    const RangeDetails* range = details.range();
    mean_heading_->setText(range != nullptr ? "In range" : "Mean");
    show_summary(range != nullptr         ? range->excerpt.summary
                 : log.shown() != nullptr ? log.shown()->summary
                                          : Summary());
  };
  connect(&details, &RunDetails::range_changed, this, show_times);
  connect(&log, &RunLog::shown_changed, this, [this, &log, show_times] {
    const RunRecord* run = log.shown();
    show_times();
    // They come at a run's end, and the last ones stand until then, so that the charts keep their width.
    if (run == nullptr) show_stage_figures({});
    if (run != nullptr && (run->state == RunState::finished || (run->setup && run->setup->stages.empty())))
      show_stage_figures(run->figures());
    stage_table_->setEnabled(run != nullptr && run->state == RunState::finished);
  });
}

QWidget* FiguresPanel::make_stage_table() {
  QGridLayout* grid = make_grid();
  grid->setContentsMargins({});
  grid->addWidget(make_label("The stages' results", "muted"), 0, 0, 1, 2);
  int row = 1;
  for (auto& [name, value] : stage_rows_) {
    grid->addWidget(name = make_label({}), row, 0);
    grid->addWidget(value = make_label({}), row++, 1, Qt::AlignRight);
  }
  stage_table_ = new QWidget;
  stage_table_->setObjectName("stage-figures");
  stage_table_->setLayout(grid);
  stage_table_->hide();
  return stage_table_;
}

void FiguresPanel::show_stage_figures(std::span<const Figure> figures) {
  stage_table_->setVisible(!figures.empty());
  for (std::size_t row = 0; row < stage_rows_.size(); ++row) {
    stage_rows_[row].first->setText(row < figures.size() ? to_qt(figures[row].label) : "");
    stage_rows_[row].second->setText(row < figures.size() ? to_qt(figures[row].text) : "");
  }
}

QGridLayout* FiguresPanel::make_phase_table() {
  QGridLayout* grid = make_grid();
  grid->addWidget(mean_heading_ = make_label("Mean", "muted"), 0, 0, 1, 2);
  grid->addWidget(make_label("wall share", "muted"), 0, 2, 1, 2, Qt::AlignRight);
  grid->addWidget(make_label("busy", "muted"), 0, 4, Qt::AlignRight);
  int row = 1;
  for (const Phase phase : kPhases) {
    PhaseRow& labels = phases_[phase];
    labels.swatch = add_name(*grid, row, 0, {}, kPhaseHelp[phase]);
    add_name(*grid, row, 1, to_qt(phase_name(phase)), kPhaseHelp[phase]);
    labels.wall = add_value(*grid, row, 2, "00.00 ms");
    labels.percent = add_value(*grid, row, 3, "1000%", "muted");
    labels.busy = add_value(*grid, row++, 4, "000.00 ms");
    labels.wall->setObjectName(to_qt(phase_name(phase)) + "-wall");
    labels.percent->setObjectName(to_qt(phase_name(phase)) + "-percent");
  }
  return grid;
}

QGridLayout* FiguresPanel::make_clock_table() {
  QGridLayout* grid = make_grid();
  int row = 0;
  const auto add = [&](const QString& name, const QString& help) {
    add_name(*grid, row, 0, name, help);
    return add_value(*grid, row++, 1, "00.00 ms");
  };
  frame_heading_ = make_label({}, "muted");
  frame_heading_->setObjectName("warm-frames");
  frame_heading_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  grid->addWidget(frame_heading_, row++, 0, 1, 2);
  frame_times_ = {add("median", "Half of the warm frames took less"),
                  add("p95", "95% of the warm frames took less"),
                  add("p99", "99% of the warm frames took less")};
  grid->addWidget(make_label("Kernels, by three clocks", "muted"), row++, 0, 1, 2);
  clocks_ = {add("launch only", "A stopwatch around the launch calls. It misses the work itself"),
             add("synchronised", "A stopwatch from the first launch until the wait for it returns"),
             add("device events", "The kernels alone, on the device's own clock")};
  return grid;
}

void FiguresPanel::show_summary(const Summary& summary) {
  const SteadyState& steady = summary.steady;
  const bool is_warm = steady.frames > 0;
  const auto show = [&](QLabel* label, double milliseconds, bool applies = true) {
    label->setText(is_warm && applies ? duration_text(milliseconds) : kNone);
  };
  for (const Phase phase : kPhases) {
    // Without queues there is nothing to copy or wait for, and a recorded program may show nothing of a
    // phase. Neither is the same as measuring 0.
    const bool applies =
        summary.origin == Origin::recorded_program
            ? summary.phases_ms[phase] + steady.busy_ms[phase] > 0
            : summary.device.has_queues() || (phase != Phase::transfer && phase != Phase::sync);
    show(phases_[phase].wall, steady.phases_ms[phase], applies);
    show(phases_[phase].busy, steady.busy_ms[phase], applies);
    if (phase > kMainPhases.back()) phases_[phase].busy->clear();
    const QString percent = to_qt(fmt::format("{:.0f}%", steady.percent_of_work(steady.phases_ms[phase])));
    phases_[phase].percent->setText(is_warm && applies && phase != Phase::idle ? percent : QString());
  }
  frame_heading_->setText(is_warm ? to_qt(counted(steady.frames, "warm frame")) : "Warm frames");
  show(frame_times_[0], steady.frame_ms.median);
  show(frame_times_[1], steady.frame_ms.p95);
  show(frame_times_[2], steady.frame_ms.p99);
  show(clocks_[0], summary.clocks.launch_only_ms, summary.totals.kernel_count > 0);
  show(clocks_[1], summary.clocks.synchronized_ms, !summary.kernels.empty());
  show(clocks_[2], summary.clocks.device_events_ms, summary.totals.kernel_count > 0);
}

void FiguresPanel::paint_swatches() {
  for (const Phase phase : kPhases)
    phases_[phase].swatch->setPixmap(swatch(phase_color(phase), devicePixelRatioF()));
}

void FiguresPanel::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange && frame_heading_ != nullptr) paint_swatches();
}

}  // namespace phaselens::ui
