#include "ui/window/chart_dialog.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QSettings>
#include <QSpinBox>

#include "ui/style/widgets.h"

namespace phaselens::ui {

void ask_chart_format(QWidget& parent, const std::function<void(const QString&, ChartSize)>& chosen) {
  auto* dialog = new QDialog(&parent);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle("Export this chart");
  auto* form = new QFormLayout(dialog);
  form->setContentsMargins(18, 16, 18, 12);
  form->setSizeConstraint(QLayout::SetFixedSize);
  auto* format = new QComboBox;
  format->setObjectName("chart-format");
  format->addItems({"SVG", "PDF", "PNG"});
  format->setCurrentText(QSettings().value(format->objectName()).toString());
  form->addRow("Format", format);
  const auto add_number = [&](const QString& label, const QString& unit, int least, int usual, int most) {
    auto* box = new QSpinBox;
    box->setObjectName("chart-" + label.toLower());
    box->setRange(least, most);
    box->setSuffix(' ' + unit);
    box->setValue(QSettings().value(box->objectName(), usual).toInt());
    form->addRow(label, box);
    return box;
  };
  const ChartSize usual;
  QSpinBox* width = add_number("Width", "mm", 70, qRound(usual.millimetres.width()), 500);
  QSpinBox* height = add_number("Height", "mm", 40, qRound(usual.millimetres.height()), 500);
  QSpinBox* resolution = add_number("Resolution", "dpi", 72, usual.dots_per_inch, 600);
  QLabel* result = make_label({}, "muted");
  result->setMinimumWidth(280);
  form->addRow(result);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
  form->addRow(buttons);

  const auto size = [=] { return ChartSize{QSizeF(width->value(), height->value()), resolution->value()}; };
  const auto describe = [=] {
    const bool has_pixels = format->currentText() == "PNG";
    const QSize pixels = size().pixels();
    resolution->setEnabled(has_pixels);
    result->setText((has_pixels ? QString("%1 × %2 pixels").arg(pixels.width()).arg(pixels.height())
                                : "Vector graphics") +
                    ", on white, with 9 pt text");
  };
  describe();
  QObject::connect(format, &QComboBox::currentIndexChanged, dialog, describe);
  for (QSpinBox* box : {width, height, resolution})
    QObject::connect(box, &QSpinBox::valueChanged, dialog, describe);
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
  QObject::connect(dialog, &QDialog::accepted, &parent, [=] {
    QSettings saved;
    saved.setValue(format->objectName(), format->currentText());
    for (const QSpinBox* box : {width, height, resolution}) saved.setValue(box->objectName(), box->value());
    chosen('.' + format->currentText().toLower(), size());
  });
  dialog->open();
}

}  // namespace phaselens::ui
