#include "ui/commands/track_dialogs.h"

#include <QColorDialog>
#include <QDialogButtonBox>
#include <QDoubleSpinBox>
#include <QInputDialog>

#include "ui/style/widgets.h"

namespace phaselens::ui {
namespace {

QInputDialog* make_input_dialog(QWidget& parent, const QString& title, const QString& question) {
  auto* dialog = new QInputDialog(&parent);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle(title);
  dialog->setLabelText(question);
  return dialog;
}

}  // namespace

void ask_text(QWidget& parent, const QString& title, const QString& question, const QString& suggestion,
              const std::function<void(const QString&)>& chosen) {
  QInputDialog* dialog = make_input_dialog(parent, title, question);
  dialog->setTextValue(suggestion);
  QObject::connect(dialog, &QInputDialog::textValueSelected, &parent, chosen);
  dialog->open();
}

void ask_color(QWidget& parent, const QColor& suggestion, const std::function<void(const QColor&)>& chosen) {
  auto* dialog = new QColorDialog(suggestion, &parent);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle("Colour of the selected points");
  QObject::connect(dialog, &QColorDialog::colorSelected, &parent, chosen);
  dialog->open();
}

void ask_trail_frames(QWidget& parent, int suggestion, const std::function<void(int)>& chosen) {
  QInputDialog* dialog = make_input_dialog(parent, "Trail length", "Frames that a trail reaches back:");
  dialog->setIntRange(1, 100'000);
  dialog->setIntValue(suggestion);
  QObject::connect(dialog, &QInputDialog::intValueSelected, &parent, chosen);
  dialog->open();
}

void ask_length(QWidget& parent, double pixels, const std::function<void(double, const QString&)>& chosen) {
  auto* dialog = new QDialog(&parent);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle("Set a known length");
  auto* length = new QDoubleSpinBox;
  length->setDecimals(3);
  length->setRange(0.001, 1e6);
  length->setValue(1);
  auto* unit = new QComboBox;
  unit->addItems({"m", "cm", "mm", "µm", "nm", "km", "in", "ft", "yd"});
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
  auto* row = new QHBoxLayout;
  row->addWidget(length, 1);
  row->addWidget(unit);
  QBoxLayout* layout = lay_out(*dialog, QBoxLayout::TopToBottom, {18, 16, 18, 12}, 10);
  layout->addWidget(make_label(QString("How long are these %1 pixels in the scene?").arg(pixels, 0, 'f', 1)));
  layout->addLayout(row);
  layout->addWidget(make_label("It holds for what is as far from a camera that stands still.", "muted"));
  layout->addWidget(buttons);
  QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  QObject::connect(dialog, &QDialog::accepted, &parent,
                   [=] { chosen(length->value(), unit->currentText()); });
  length->setFocus();
  length->selectAll();
  dialog->open();
}

}  // namespace phaselens::ui
