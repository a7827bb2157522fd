#include "ui/panels/compare_page.h"

#include <QHeaderView>
#include <QScrollArea>
#include <QSplitter>

#include "core/base/text.h"
#include "ui/commands/commands.h"
#include "ui/model/plain_message.h"
#include "ui/panels/plot_view.h"
#include "ui/panels/sweep_controls.h"
#include "ui/style/icons.h"
#include "ui/style/theme.h"
#include "ui/style/widgets.h"

namespace phaselens::ui {
namespace {

constexpr std::array kLayouts{std::pair{Command::side_by_side, PairLayout::side_by_side},
                              std::pair{Command::wipe, PairLayout::wipe}};

void add_row(QTableWidget& table, std::initializer_list<QTableWidgetItem*> cells) {
  table.insertRow(table.rowCount());
  int column = 0;
  for (QTableWidgetItem* cell : cells) table.setItem(table.rowCount() - 1, column++, cell);
}

}  // namespace

ComparePage::ComparePage(Workspace& workspace, ExperimentController& experiments, const Commands& commands)
    : workspace_(workspace),
      experiments_(experiments),
      commands_(commands),
      plot_(new PlotView),
      conclusions_(make_paragraph({})) {
  conclusions_->setObjectName("conclusions");
  conclusions_->setAlignment(Qt::AlignTop);
  conclusions_->setContentsMargins(4, 3, 4, 0);
  conclusions_->setMinimumWidth(1);
  style_as_panel(*conclusions_);
  auto* words = new QScrollArea;
  style_as_panel(*words);
  words->setWidget(conclusions_);
  words->setWidgetResizable(true);
  words->setFocusPolicy(Qt::NoFocus);
  differences_->setObjectName("differences");
  style_as_figures(*differences_, {"Setting or result", "Before", "After"});
  differences_->horizontalHeader()->setDefaultSectionSize(fontMetrics().horizontalAdvance("00000.0 mm") + 18);
  style_as_figures(*costs_, {"Per frame", "Before", "After", "Change"});

  auto* results = new QSplitter;
  results->setProperty("role", "spaced");
  results->setHandleWidth(14);
  results->setChildrenCollapsible(false);
  for (QWidget* part : std::initializer_list<QWidget*>{plot_, words, differences_, costs_})
    results->addWidget(part);
  results->setSizes({3100, 3100, 3300, 3700});
  QBoxLayout* layout = lay_out(*this, QBoxLayout::TopToBottom, {12, 6, 10, 4}, 4);
  layout->addLayout(make_controls());
  layout->addWidget(results, 1);

  bind_commands();
  connect(&experiments, &ExperimentController::outcome_changed, this, &ComparePage::show_outcome);
  connect(&workspace.log(), &RunLog::list_changed, this, &ComparePage::list_runs);
  list_runs();
  show_outcome();
}

QLayout* ComparePage::make_controls() {
  before_->setObjectName("run-before");
  after_->setObjectName("run-after");
  for (QComboBox* runs : {before_, after_}) {
    runs->setFocusPolicy(Qt::TabFocus);
    runs->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    runs->setMinimumWidth(80);
    runs->setMaximumWidth(320);
  }
  auto* controls = new QHBoxLayout;
  controls->setSpacing(6);
  const auto add_button = [&](Command command, const QString& text) {
    commands_[command]->setIconText(text);
    QToolButton* button = make_button(commands_[command]);
    button->setObjectName(text.toLower().replace(' ', '-'));
    button->setProperty("role", "framed");
    controls->addWidget(button);
  };
  controls->addWidget(before_, 4);
  controls->addWidget(make_label("→", "muted"));
  controls->addWidget(after_, 4);
  add_button(Command::compare_runs, "Compare");
  add_button(Command::side_by_side, "Side by side");
  add_button(Command::wipe, "Wipe");
  controls->addSpacing(16);
  controls->addWidget(new SweepControls(workspace_, experiments_), 6);
  add_button(Command::export_outcome, "Export numbers");
  apply_->setObjectName("apply-fix");
  apply_->setFocusPolicy(Qt::TabFocus);
  controls->addWidget(apply_);
  controls->addStretch();
  connect(apply_, &QPushButton::clicked, this, [this] {
    apply_->hide();
    workspace_.apply(experiments_.outcome().cure.value());
  });
  return controls;
}

void ComparePage::bind_commands() {
  ResultPair& pair = experiments_.pair();
  connect(commands_[Command::compare_runs], &QAction::triggered, this, &ComparePage::compare);
  for (const auto& [command, layout] : kLayouts) {
    connect(commands_[command], &QAction::triggered, this, [this, &pair, wanted = layout](bool is_on) {
      pair.set_layout(is_on ? wanted : PairLayout::closed);
      if (is_on && !pair.has_runs()) compare();
    });
    connect(&pair, &ResultPair::layout_changed, this,
            [&pair, action = commands_[command], own = layout] { action->setChecked(pair.layout() == own); });
  }
}

void ComparePage::compare() { experiments_.compare(before_->currentIndex(), after_->currentIndex()); }

void ComparePage::list_runs() {
  const std::vector<RunRecord>& runs = workspace_.log().runs();
  const auto count = static_cast<int>(runs.size());
  const bool has_changed = after_->count() != count;
  for (QComboBox* box : {before_, after_}) set_items(*box, workspace_.log().labels());
  std::vector<int> whole_runs;
  for (int index = 0; index < count; ++index) {
    if (!runs[index].is_playback && runs[index].state != RunState::stopped) whole_runs.push_back(index);
  }
  if (whole_runs.size() < 2) whole_runs = {std::max(0, count - 2), count - 1};
  // Playing the clip, as to watch a comparison, leaves the choice alone.
  if (has_changed && (count <= 2 || !runs.back().is_playback)) {
    // A case, which has no clip, compares its first run with its last.
    before_->setCurrentIndex(workspace_.clip() ? whole_runs.rbegin()[1] : 0);
    after_->setCurrentIndex(whole_runs.back());
  }
  commands_[Command::compare_runs]->setEnabled(count > 1);
  const bool has_pictures = workspace_.clip() && !workspace_.clip()->info().is_live;
  for (const auto& [command, layout] : kLayouts) commands_[command]->setEnabled(count > 1 && has_pictures);
}

void ComparePage::show_outcome() {
  const Outcome& outcome = experiments_.outcome();
  const bool is_empty = outcome.plot.title.empty();
  plot_->set_plot(outcome.plot);
  plot_->setVisible(!is_empty);
  conclusions_->setText(
      is_empty ? "Compare two runs, sweep a parameter across the devices, or try a fix from the findings."
               : plain_message(to_qt(join(outcome.plot.conclusions, "\n\n")), workspace_.registry()));
  apply_->setVisible(outcome.cure.has_value());
  commands_[Command::export_outcome]->setEnabled(!is_empty);
  list_differences(outcome);
  costs_->setVisible(outcome.comparison.has_value());
  costs_->setRowCount(0);
  if (outcome.comparison) list_costs(*outcome.comparison);
}

void ComparePage::list_differences(const Outcome& outcome) {
  differences_->setRowCount(0);
  for (const std::vector<ComparedRow>* rows : {&outcome.settings, &outcome.results}) {
    for (const auto& [name, before, after] : *rows) {
      const auto value_cell = [&](const QString& text) {
        QTableWidgetItem* cell = make_name_cell(text);
        cell->setTextAlignment(Qt::AlignVCenter | Qt::AlignRight);
        QFont bold = font();
        bold.setWeight(QFont::DemiBold);
        if (rows == &outcome.settings) cell->setFont(bold);
        return cell;
      };
      add_row(*differences_, {make_name_cell(name), value_cell(before), value_cell(after)});
    }
  }
  differences_->setVisible(differences_->rowCount() > 0);
}

void ComparePage::list_costs(const Comparison& comparison) {
  constexpr std::size_t kMostKernels = 200;
  const auto add = [&](const CostChange& change, const QIcon& icon) {
    if (change.before_ms + change.after_ms == 0) return;
    add_row(*costs_,
            {make_name_cell(to_qt(change.name), icon),
             make_figure_cell(duration_text(change.before_ms), change.before_ms),
             make_figure_cell(duration_text(change.after_ms), change.after_ms),
             make_figure_cell(to_qt(format_difference(change.difference_ms())), change.difference_ms())});
  };
  for (std::size_t i = 0; i < kPhases.size(); ++i)
    add(comparison.phases[i], swatch(phase_color(kPhases[i]), devicePixelRatioF()));
  const std::span<const CostChange> kernels = comparison.kernels;
  for (const CostChange& kernel : kernels.first(std::min(kMostKernels, kernels.size()))) add(kernel, {});
}

void ComparePage::paint_chart(QPainter& painter, QSize size) {
  paint_plot(painter, size, experiments_.outcome().plot);
}

}  // namespace phaselens::ui
