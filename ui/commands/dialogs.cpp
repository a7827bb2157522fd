#include "ui/commands/dialogs.h"

#include <QDialogButtonBox>
#include <QFileDialog>
#include <QInputDialog>
#include <QMessageBox>
#include <QPushButton>
#include <QScrollArea>
#include <QSettings>

#include "ui/style/widgets.h"

namespace phaselens::ui {
namespace {

QFileDialog* make_file_dialog(QWidget& parent, const QString& title, const PathChosen& chosen) {
  auto* dialog = new QFileDialog(&parent, title, QSettings().value("folder").toString());
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  QObject::connect(dialog, &QFileDialog::fileSelected, &parent, [chosen](const QString& path) {
    QSettings().setValue("folder", QFileInfo(path).absolutePath());
    chosen(path);
  });
  return dialog;
}

}  // namespace

void ask_file_to_open(QWidget& parent, const QString& title, const QString& filter,
                      const PathChosen& chosen) {
  QFileDialog* dialog = make_file_dialog(parent, title, chosen);
  dialog->setFileMode(QFileDialog::ExistingFile);
  if (!filter.isEmpty()) dialog->setNameFilters({filter, "All files (*)"});
  dialog->setOption(QFileDialog::HideNameFilterDetails);
  dialog->open();
}

void ask_folder_to_open(QWidget& parent, const QString& title, const PathChosen& chosen) {
  QFileDialog* dialog = make_file_dialog(parent, title, chosen);
  dialog->setFileMode(QFileDialog::Directory);
  dialog->open();
}

void ask_file_to_save(QWidget& parent, const QString& title, const QString& suggestion,
                      const PathChosen& chosen) {
  QFileDialog* dialog = make_file_dialog(parent, title, chosen);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setDefaultSuffix(QFileInfo(suggestion).suffix());
  dialog->selectFile(suggestion);
  dialog->open();
}

bool cancel_save_dialogs(QWidget& parent) {
  QList<QFileDialog*> dialogs = parent.findChildren<QFileDialog*>();
  dialogs.removeIf([](const QFileDialog* dialog) {
    return !dialog->isVisible() || dialog->acceptMode() != QFileDialog::AcceptSave;
  });
  for (QFileDialog* dialog : dialogs) dialog->reject();
  return !dialogs.isEmpty();
}

void ask_address(QWidget& parent, const PathChosen& chosen) {
  auto* dialog = new QInputDialog(&parent);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle("Open an RTSP stream");
  dialog->setLabelText("Address, as in rtsp://user:password@camera:554/stream");
  QObject::connect(dialog, &QInputDialog::textValueSelected, &parent,
                   [chosen](const QString& address) { chosen(address.trimmed()); });
  dialog->open();
}

void ask_grid_side(QWidget& parent, bool in_box, const std::function<void(int)>& chosen) {
  auto* dialog = new QInputDialog(&parent);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle("Add a grid of points");
  dialog->setLabelText(
      in_box ? "Points along each side of the box:"
             : "Points along each side of the picture:\n(Drag a box first to cover only a part.)");
  dialog->setIntRange(1, 300);
  dialog->setIntValue(in_box ? 5 : 10);
  QObject::connect(dialog, &QInputDialog::intValueSelected, &parent, chosen);
  dialog->open();
}

void ask_choice(QWidget& parent, const QString& question, const QStringList& answers,
                const std::function<void(int)>& chosen) {
  auto* dialog = new QMessageBox(QMessageBox::Question, "PhaseLens", question, QMessageBox::Cancel, &parent);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setTextFormat(Qt::PlainText);
  for (int index = 0; index < answers.size(); ++index) {
    QObject::connect(dialog->addButton(answers[index], QMessageBox::AcceptRole), &QPushButton::clicked,
                     &parent, [=] { chosen(index); });
  }
  dialog->open();
}

void show_text(QWidget& parent, const QString& title, const QString& rich_text) {
  auto* dialog = new QDialog(&parent);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle(title);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::close);
  QBoxLayout* layout = lay_out(*dialog, QBoxLayout::TopToBottom, {18, 16, 18, 12}, 12);
  auto* text = new QLabel(rich_text);
  auto* scroller = new QScrollArea;
  scroller->setFrameShape(QFrame::NoFrame);
  scroller->setWidget(text);
  scroller->setMinimumSize((text->sizeHint() + QSize(16, 0)).boundedTo(parent.size() * 0.85));
  layout->addWidget(scroller);
  layout->addWidget(buttons);
  dialog->open();
}

}  // namespace phaselens::ui
