#include "ui/panels/finding_row.h"

#include <QRegularExpression>

#include "ui/style/theme.h"
#include "ui/style/widgets.h"

namespace phaselens::ui {
namespace {

// A figure stays on one line with its unit.
QString with_units_tied(const std::string& text) {
  static const QRegularExpression kBeforeUnit(R"((?<=\d) (?=(ms|µs|s)\b))");
  return to_qt(text).trimmed().replace(kBeforeUnit, "\u00A0");
}

}  // namespace

FindingRow::FindingRow(bool is_verdict)
    : line_(make_link({})),
      message_(make_paragraph({}, is_verdict ? "verdict" : "")),
      advice_(make_paragraph({}, "muted")),
      spans_(make_link("Show its spans")) {
  line_->setObjectName("folded-finding");
  line_->setIcon(QIcon(":/icons/down.svg"));
  line_->setIconSize({12, 12});
  line_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  connect(line_, &QPushButton::clicked, this, &FindingRow::unfolding_wanted);
  if (is_verdict) message_->setObjectName("verdict");
  QBoxLayout* column = lay_out(*body_, QBoxLayout::TopToBottom, {0, 0, 0, 4}, 3);
  for (QLabel* label : {message_, advice_}) {
    // A long path or kernel name must not widen the panel.
    label->setMinimumWidth(1);
    column->addWidget(label);
  }
  for (int i = 0; i < std::ssize(tries_); ++i) {
    column->addWidget(tries_[i] = make_link({}), 0, Qt::AlignLeft);
    connect(tries_[i], &QPushButton::clicked, this, [this, i] { emit fix_wanted(i); });
  }
  column->addWidget(spans_, 0, Qt::AlignLeft);
  connect(spans_, &QPushButton::clicked, this, &FindingRow::spans_wanted);
  QBoxLayout* layout = lay_out(*this, QBoxLayout::TopToBottom, {}, 0);
  layout->addWidget(line_);
  layout->addWidget(body_);
}

void FindingRow::show_finding(const Finding& finding, std::span<const Fix* const> fixes) {
  message_->setText(with_units_tied(finding.message));
  advice_->setText(with_units_tied(finding.fix + ' ' + finding.prediction));
  advice_->setVisible(!advice_->text().isEmpty());
  line_->setToolTip("<p>" + message_->text().toHtmlEscaped() + "</p>");
  for (std::size_t i = 0; i < tries_.size(); ++i) {
    tries_[i]->setVisible(i < fixes.size());
    tries_[i]->setText(i < fixes.size() ? "Try fix: " + to_qt(fixes[i]->title) : "");
  }
  spans_->setVisible(!finding.id.empty());
  body_->layout()->invalidate();
}

void FindingRow::set_folded(bool is_folded, int width) {
  const int room = width - line_->iconSize().width() - 8;
  line_->setText(line_->fontMetrics().elidedText(message_->text(), Qt::ElideRight, room).replace('&', "&&"));
  line_->setVisible(is_folded);
  body_->setVisible(!is_folded);
}

int FindingRow::height_when(bool is_folded, int width) const {
  return is_folded ? line_->sizeHint().height() : body_->heightForWidth(width);
}

}  // namespace phaselens::ui
