#include "ui/panels/compare_page.h"

#include <QScrollArea>

#include "core/base/text.h"
#include "ui/panels/plot_view.h"
#include "ui/style/icons.h"
#include "ui/style/theme.h"
#include "ui/style/widgets.h"

namespace phaselens::ui {

ComparePage::ComparePage(Workspace& workspace, ExperimentController& experiments)
    : workspace_(workspace),
      experiments_(experiments),
      plot_(new PlotView),
      conclusions_(make_paragraph({})) {
  conclusions_->setObjectName("conclusions");
  conclusions_->setAlignment(Qt::AlignTop);
  style_as_panel(*conclusions_);
  auto* words = new QScrollArea;
  style_as_panel(*words);
  words->setWidget(conclusions_);
  words->setWidgetResizable(true);
  words->setFocusPolicy(Qt::NoFocus);
  style_as_figures(*table_, {"Per frame", "Before", "After", "Change"});

  auto* results = new QHBoxLayout;
  results->setSpacing(14);
  results->addWidget(plot_, 5);
  results->addWidget(words, 3);
  results->addWidget(table_, 4);
  QBoxLayout* layout = lay_out(*this, QBoxLayout::TopToBottom, {12, 6, 10, 4}, 6);
  layout->addLayout(make_controls());
  layout->addLayout(results, 1);

  connect(&experiments, &ExperimentController::outcome_changed, this, &ComparePage::show_outcome);
  connect(&workspace.log(), &RunLog::list_changed, this, &ComparePage::list_runs);
  connect(&workspace, &Workspace::stages_changed, this, &ComparePage::list_axes);
  connect(&workspace.points(), &PointSet::rearranged, this, &ComparePage::list_axes);
  list_runs();
  list_axes();
  show_outcome();
}

QLayout* ComparePage::make_controls() {
  for (QComboBox* runs : {before_, after_}) runs->setFixedWidth(230);
  axis_->setFixedWidth(130);
  compare_->setObjectName("compare");
  sweep_->setObjectName("sweep");
  apply_->setObjectName("apply-fix");
  auto* controls = new QHBoxLayout;
  controls->setSpacing(6);
  for (QWidget* widget :
       std::initializer_list<QWidget*>{before_, make_label("→", "muted"), after_, compare_, nullptr, axis_,
                                       make_label("on every device", "muted"), sweep_, nullptr, apply_}) {
    if (widget == nullptr) {
      controls->addSpacing(22);
      continue;
    }
    if (widget->focusPolicy() != Qt::NoFocus) widget->setFocusPolicy(Qt::TabFocus);
    controls->addWidget(widget);
  }
  controls->addStretch();
  connect(compare_, &QPushButton::clicked, this,
          [this] { experiments_.compare(before_->currentIndex(), after_->currentIndex()); });
  connect(sweep_, &QPushButton::clicked, this,
          [this] { experiments_.sweep(axes_.at(axis_->currentIndex())); });
  connect(apply_, &QPushButton::clicked, this, [this] {
    apply_->hide();
    workspace_.apply(experiments_.outcome().cure.value());
  });
  return controls;
}

void ComparePage::list_runs() {
  const auto count = static_cast<int>(workspace_.log().runs().size());
  const bool has_changed = after_->count() != count;
  for (QComboBox* runs : {before_, after_}) set_items(*runs, workspace_.log().titles());
  if (has_changed) {
    // A case, which has no clip, compares its first run with its last.
    before_->setCurrentIndex(workspace_.clip() ? std::max(0, count - 2) : 0);
    after_->setCurrentIndex(count - 1);
  }
  compare_->setEnabled(count > 1);
}

void ComparePage::list_axes() {
  const QString chosen = axis_->currentText();
  axes_ = experiments_.sweep_axes();
  axis_->clear();
  for (const SweepAxis& axis : axes_) axis_->addItem(to_qt(axis.name));
  axis_->setCurrentText(chosen);
  sweep_->setEnabled(!axes_.empty());
}

void ComparePage::show_outcome() {
  constexpr std::size_t kMostKernels = 200;
  const Outcome& outcome = experiments_.outcome();
  const bool is_empty = outcome.plot.title.empty();
  plot_->set_plot(outcome.plot);
  plot_->setVisible(!is_empty);
  conclusions_->setText(
      is_empty ? "Compare two runs, sweep a parameter across the devices, or try a fix from the findings."
               : to_qt(join(outcome.plot.conclusions, "\n\n")));
  apply_->setVisible(outcome.cure.has_value());
  table_->setVisible(outcome.comparison.has_value());
  table_->setRowCount(0);
  if (!outcome.comparison) return;
  const auto add = [&](const CostChange& change, const QIcon& icon) {
    if (change.before_ms + change.after_ms == 0) return;
    const int row = table_->rowCount();
    table_->insertRow(row);
    table_->setItem(row, 0, make_name_cell(to_qt(change.name), icon));
    table_->setItem(row, 1, make_figure_cell(duration_text(change.before_ms), change.before_ms));
    table_->setItem(row, 2, make_figure_cell(duration_text(change.after_ms), change.after_ms));
    table_->setItem(
        row, 3, make_figure_cell(to_qt(format_difference(change.difference_ms())), change.difference_ms()));
  };
  for (std::size_t i = 0; i < kPhases.size(); ++i)
    add(outcome.comparison->phases[i], swatch(phase_color(kPhases[i]), devicePixelRatioF()));
  const std::span<const CostChange> kernels = outcome.comparison->kernels;
  for (const CostChange& kernel : kernels.first(std::min(kMostKernels, kernels.size()))) add(kernel, {});
}

}  // namespace phaselens::ui
