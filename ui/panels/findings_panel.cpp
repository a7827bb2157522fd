#include "ui/panels/findings_panel.h"

#include "ui/panels/finding_row.h"
#include "ui/style/widgets.h"

namespace phaselens::ui {

FindingsPanel::FindingsPanel(const RunLog& log, ExperimentController& experiments)
    : log_(log), experiments_(experiments) {
  auto* content = new QWidget;
  style_as_panel(*content);
  lay_out(*content, QBoxLayout::TopToBottom, {14, 8, 12, 4}, 5)->addStretch();
  style_as_panel(*this);
  setObjectName("findings");
  setWidget(content);
  setWidgetResizable(true);
  setFocusPolicy(Qt::NoFocus);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  connect(&log, &RunLog::shown_changed, this, &FindingsPanel::refresh);
  refresh();
}

void FindingsPanel::add_row() {
  const std::size_t index = rows_.size();
  FindingRow* row = rows_.emplace_back(new FindingRow(index == 0));
  connect(row, &FindingRow::fix_wanted, this,
          [this, index](int fix) { experiments_.try_fix(Fix(*fixes_for(findings_[index]).at(fix))); });
  connect(row, &FindingRow::spans_wanted, this,
          [this, index] { emit spans_wanted(Finding(findings_[index])); });
  connect(row, &FindingRow::unfolding_wanted, this, [this, index] {
    chosen_ = findings_[index].id;
    chosen_run_ = log_.shown()->id;
    fold_to_fit();
  });
  static_cast<QBoxLayout*>(widget()->layout())->insertWidget(static_cast<int>(index), row);
}

std::vector<const Fix*> FindingsPanel::fixes_for(const Finding& finding) const {
  std::vector<const Fix*> own;
  for (const Fix& fix : fixes_) {
    if (fix.finding == finding.id) own.push_back(&fix);
  }
  return own;
}

void FindingsPanel::refresh() {
  const RunRecord* run = log_.shown();
  if (run == nullptr || (run->id != chosen_run_ && !run->is_playback)) chosen_.clear();
  findings_ = run != nullptr ? run->summary.findings : std::vector<Finding>();
  if (!findings_.empty() && run->state == RunState::stopped && !run->is_playback)
    findings_.front().message.insert(0, "A fragment: this run did not finish. ");
  fixes_ = experiments_.fixes();
  if (findings_.empty()) {
    const bool is_running = run != nullptr && run->state == RunState::running;
    findings_ = {is_running
                     ? Finding{"", "Measuring…", ""}
                     : Finding{"", "Nothing measured yet", "After a run, this says what holds it back."}};
  }
  while (rows_.size() < findings_.size()) add_row();
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    rows_[i]->setVisible(i < findings_.size());
    if (i < findings_.size()) rows_[i]->show_finding(findings_[i], fixes_for(findings_[i]));
  }
  fold_to_fit();
}

// The chosen one, or else the verdict, is whole even if the panel must then scroll.
void FindingsPanel::fold_to_fit() {
  const QLayout& column = *widget()->layout();
  const std::span rows(rows_.data(), findings_.size());
  const QSize inside = maximumViewportSize().shrunkBy(column.contentsMargins());
  const auto growth = [&](const FindingRow* row) {
    return row->height_when(false, inside.width()) - row->height_when(true, inside.width());
  };
  const auto chosen = std::ranges::find(findings_, chosen_, &Finding::id);
  const FindingRow* whole = rows[chosen == findings_.end() ? 0 : chosen - findings_.begin()];
  int room = inside.height() - growth(whole);
  for (const FindingRow* row : rows) room -= row->height_when(true, inside.width()) + column.spacing();
  for (FindingRow* row : rows) {
    if (row != whole) room -= growth(row);
    row->set_folded(row != whole && room < 0,
                    viewport()->rect().marginsRemoved(column.contentsMargins()).width());
  }
}

void FindingsPanel::resizeEvent(QResizeEvent* event) {
  fold_to_fit();
  QScrollArea::resizeEvent(event);
}

}  // namespace phaselens::ui
