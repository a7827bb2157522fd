#include "ui/panels/findings_panel.h"

#include <QRegularExpression>

#include "ui/style/theme.h"
#include "ui/style/widgets.h"

namespace phaselens::ui {

FindingsPanel::FindingsPanel(const RunLog& log, ExperimentController& experiments)
    : log_(log), experiments_(experiments) {
  auto* content = new QWidget;
  style_as_panel(*content);
  lay_out(*content, QBoxLayout::TopToBottom, {14, 10, 12, 8}, 12)->addStretch();
  style_as_panel(*this);
  setWidget(content);
  setWidgetResizable(true);
  setFocusPolicy(Qt::NoFocus);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  connect(&log, &RunLog::shown_changed, this, &FindingsPanel::refresh);
  refresh();
}

void FindingsPanel::add_row() {
  const std::size_t index = rows_.size();
  Row& row = rows_.emplace_back(new QWidget, make_paragraph({}, index == 0 ? "verdict" : ""),
                                make_paragraph({}, "muted"));
  if (index == 0) row.message->setObjectName("verdict");
  QBoxLayout* layout = lay_out(*row.widget, QBoxLayout::TopToBottom, {}, 3);
  for (QLabel* label : {row.message, row.fix}) {
    // A long path or kernel name must not widen the panel.
    label->setMinimumWidth(1);
    layout->addWidget(label);
  }
  for (std::size_t i = 0; i < row.tries.size(); ++i) {
    layout->addWidget(row.tries[i] = make_link({}), 0, Qt::AlignLeft);
    connect(row.tries[i], &QPushButton::clicked, this,
            [this, index, i] { experiments_.try_fix(Fix(*fixes_for(findings_[index]).at(i))); });
  }
  layout->addWidget(row.spans = make_link("Show its spans"), 0, Qt::AlignLeft);
  connect(row.spans, &QPushButton::clicked, this,
          [this, index] { emit spans_wanted(Finding(findings_[index])); });
  static_cast<QBoxLayout*>(widget()->layout())->insertWidget(static_cast<int>(index), row.widget);
}

std::vector<const Fix*> FindingsPanel::fixes_for(const Finding& finding) const {
  std::vector<const Fix*> own;
  for (const Fix& fix : fixes_) {
    if (fix.finding == finding.id) own.push_back(&fix);
  }
  return own;
}

void FindingsPanel::fill(const Row& row, const Finding& finding) {
  // A figure stays on one line with its unit.
  static const QRegularExpression kBeforeUnit(R"((?<=\d) (?=(ms|µs|s)\b))");
  row.message->setText(to_qt(finding.message).replace(kBeforeUnit, "\u00A0"));
  row.fix->setText(to_qt(finding.fix + ' ' + finding.prediction).trimmed().replace(kBeforeUnit, "\u00A0"));
  const std::vector<const Fix*> fixes = fixes_for(finding);
  for (std::size_t i = 0; i < row.tries.size(); ++i) {
    row.tries[i]->setVisible(i < fixes.size());
    row.tries[i]->setText(i < fixes.size() ? "Try fix: " + to_qt(fixes[i]->title) : "");
  }
  row.spans->setVisible(!finding.id.empty());
}

void FindingsPanel::refresh() {
  const RunRecord* run = log_.shown();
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
    rows_[i].widget->setVisible(i < findings_.size());
    if (i < findings_.size()) fill(rows_[i], findings_[i]);
  }
}

}  // namespace phaselens::ui
