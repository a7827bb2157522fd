#include "ui/window/save_prompt.h"

#include <QFileInfo>
#include <QPushButton>

#include "ui/commands/dialogs.h"

namespace phaselens::ui {

SavePrompt::SavePrompt(Workspace& workspace, Autosaver& autosaver, QWidget& window)
    : workspace_(workspace), autosaver_(autosaver), window_(window) {
  workspace.set_guard([this](const Action& proceed) { confirm(proceed); });
}

SavePrompt::~SavePrompt() {
  workspace_.set_guard({});
  delete question_;
}

void SavePrompt::confirm(const Action& proceed) {
  if (autosaver_.is_kept()) {
    // If the file turns out not to be writable, the work is unsaved after all.
    autosaver_.write_then([this, proceed] { autosaver_.is_kept() ? proceed() : confirm(proceed); });
  } else if (autosaver_.is_modified()) {
    waiting_ = proceed;
    if (!question_) ask();
  } else {
    proceed();
  }
}

void SavePrompt::ask() {
  question_ =
      new QMessageBox(QMessageBox::Warning, "Unsaved work", "Save your work on " + workspace_.title() + '?',
                      QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, &window_);
  question_->setTextFormat(Qt::PlainText);
  question_->setInformativeText("A recording keeps its points, tracks, settings and timings.");
  question_->button(QMessageBox::Discard)->setText("&Discard");
  question_->setDefaultButton(QMessageBox::Save);
  QObject::connect(question_, &QMessageBox::finished, &window_, [this](int answer) {
    std::exchange(question_, nullptr)->deleteLater();
    const Action proceed = std::exchange(waiting_, {});
    if (answer == QMessageBox::Save) save([this, proceed] { confirm(proceed); });
    if (answer != QMessageBox::Discard) return;
    autosaver_.discard();
    proceed();
  });
  question_->open();
}

void SavePrompt::save(const Action& then) {
  if (!autosaver_.save()) {
    save_as(then);
  } else if (then) {
    then();
  }
}

void SavePrompt::save_as(const Action& then) {
  ask_file_to_save(window_, "Save as a recording", QFileInfo(workspace_.title()).baseName() + ".phaselens",
                   [this, then](const QString& path) {
                     autosaver_.keep_in(path);
                     if (then) then();
                   });
}

}  // namespace phaselens::ui
