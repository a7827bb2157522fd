#include "ui/window/program_commands.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QDir>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QSettings>

#include "ui/commands/commands.h"
#include "ui/commands/dialogs.h"
#include "ui/model/program_controller.h"
#include "ui/style/widgets.h"

namespace phaselens::ui {
namespace {

void ask_program(QWidget& window, ProgramController& program) {
  auto* dialog = new QDialog(&window);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle("Record a program");
  dialog->setMinimumWidth(560);
  const QSettings saved;
  auto* command = new QLineEdit(saved.value("program").toString());
  command->setObjectName("program-command");
  command->setPlaceholderText("python infer.py video.mp4");
  auto* folder = new QLineEdit(saved.value("program-folder", QDir::currentPath()).toString());
  folder->setObjectName("program-folder");
  auto* browse = new QPushButton("Choose…");
  browse->setAutoDefault(false);
  auto* folder_row = new QHBoxLayout;
  folder_row->addWidget(folder, 1);
  folder_row->addWidget(browse);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  QPushButton* record = buttons->addButton("Record", QDialogButtonBox::AcceptRole);
  record->setDefault(true);
  record->setEnabled(!command->text().isEmpty());

  auto* form = new QFormLayout(dialog);
  form->addRow(make_paragraph(
      "Its CUDA, OpenCL, decoding and Python lines are timed as it runs, with no edit to it.", "muted"));
  form->addRow("Command", command);
  form->addRow("Folder", folder_row);
  form->addRow(buttons);
  QObject::connect(command, &QLineEdit::textChanged, record,
                   [=](const QString& text) { record->setEnabled(!text.trimmed().isEmpty()); });
  QObject::connect(browse, &QPushButton::clicked, dialog, [=] {
    ask_folder_to_open(*dialog, "The folder to run it in",
                       [=](const QString& path) { folder->setText(path); });
  });
  QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  QObject::connect(dialog, &QDialog::accepted, &program, [=, &program] {
    QSettings().setValue("program", command->text());
    QSettings().setValue("program-folder", folder->text());
    program.record(ProgramCommand::from_shell(command->text().toStdString(), folder->text().toStdString()));
  });
  dialog->open();
}

}  // namespace

void bind_program_commands(const Commands& commands, ProgramController& program, QWidget& window) {
  QAction* stop = commands[Command::stop_program];
  QAction* again = commands[Command::run_program_again];
  QObject::connect(commands[Command::record_program], &QAction::triggered, &window,
                   [&] { ask_program(window, program); });
  QObject::connect(stop, &QAction::triggered, &program, &ProgramController::stop);
  QObject::connect(again, &QAction::triggered, &program, &ProgramController::run_again);
  const auto enable = [=, &program] {
    stop->setEnabled(program.is_running());
    again->setEnabled(program.is_open() && !program.is_running());
  };
  QObject::connect(&program, &ProgramController::changed, &window, enable);
  enable();
}

}  // namespace phaselens::ui
