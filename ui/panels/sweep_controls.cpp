#include "ui/panels/sweep_controls.h"

#include <QRegularExpression>
#include <set>

#include "core/base/text.h"
#include "ui/style/theme.h"
#include "ui/style/widgets.h"

namespace phaselens::ui {

SweepControls::SweepControls(Workspace& workspace, ExperimentController& experiments)
    : workspace_(workspace), experiments_(experiments) {
  auto* button = new QPushButton("Sweep");
  button->setObjectName("sweep");
  button->setToolTip("Times a frame at each value, on every device");
  button->setFocusPolicy(Qt::TabFocus);
  axis_->setObjectName("sweep-axis");
  axis_->setToolTip("What to vary");
  axis_->setFocusPolicy(Qt::TabFocus);
  axis_->setPlaceholderText("Vary");
  axis_->setFixedWidth(110);
  values_->setObjectName("sweep-values");
  values_->setToolTip("The values to try, with commas or spaces between them");
  values_->setPlaceholderText("No values to sweep");
  values_->setMinimumWidth(60);
  values_->setMaximumWidth(240);
  QBoxLayout* layout = lay_out(*this, QBoxLayout::LeftToRight, {}, 6);
  layout->addWidget(axis_);
  layout->addWidget(values_, 1);
  layout->addWidget(button);
  layout->addStretch();
  connect(button, &QPushButton::clicked, this, &SweepControls::sweep);
  connect(values_, &QLineEdit::returnPressed, this, &SweepControls::sweep);
  connect(axis_, &QComboBox::currentIndexChanged, this, &SweepControls::show_values);
  connect(&workspace, &Workspace::stages_changed, this, &SweepControls::list_axes);
  connect(&workspace.points(), &PointSet::rearranged, this, &SweepControls::list_axes);
  list_axes();
}

void SweepControls::list_axes() {
  const QString chosen = axis_->currentText();
  axis_->clear();
  axes_ = experiments_.sweep_axes();
  for (const SweepAxis& axis : axes_) axis_->addItem(to_qt(axis.name));
  axis_->setCurrentIndex(std::max(0, axis_->findText(chosen)));
  setEnabled(!axes_.empty());
}

void SweepControls::show_values() {
  QStringList texts;
  if (axis_->currentIndex() >= 0) {
    const SweepAxis& axis = axes_.at(axis_->currentIndex());
    const auto chosen = chosen_values_.find(axis.name);
    for (const double value : chosen != chosen_values_.end() ? chosen->second : axis.values)
      texts << QString::number(value, 'f', QLocale::FloatingPointShortest);
  }
  values_->setText(texts.join(", "));
  values_->setCursorPosition(0);
}

void SweepControls::sweep() {
  static const QRegularExpression kBetween(R"([\s,;]+)");
  SweepAxis axis = axes_.at(axis_->currentIndex());
  std::set<double> values;
  for (const QString& text : values_->text().split(kBetween, Qt::SkipEmptyParts)) {
    const std::optional<double> value = parse_number(text.toStdString());
    if (!value) {
      emit workspace_.message(
          Severity::error, "The sweep's values: '" + text + "' is not a number. Write them as in 0.5, 2, 8.");
      return;
    }
    values.insert(*value);
  }
  // An empty field brings back the usual ones.
  if (!values.empty()) axis.values.assign(values.begin(), values.end());
  chosen_values_[axis.name] = axis.values;
  show_values();
  // Gives Space and the arrows back to the player.
  values_->clearFocus();
  experiments_.sweep(axis);
}

}  // namespace phaselens::ui
