#pragma once

#include <QMessageBox>
#include <QPointer>

#include "ui/model/autosaver.h"

namespace phaselens::ui {

// Stands between unsaved work and whatever would replace it: opening something else, or quitting.
class SavePrompt {
 public:
  using Action = std::function<void()>;

  SavePrompt(Workspace& workspace, Autosaver& autosaver, QWidget& window);
  ~SavePrompt();
  SavePrompt(const SavePrompt&) = delete;
  SavePrompt& operator=(const SavePrompt&) = delete;

  // Goes on, now or later, if the work is unmodified, has been saved, or the user discards it.
  void confirm(const Action& proceed);

  // These ask for a name where they need one. `then` is not called on Cancel.
  void save(const Action& then = {});
  void save_as(const Action& then = {});

 private:
  void ask();

  Workspace& workspace_;
  Autosaver& autosaver_;
  QWidget& window_;
  QPointer<QMessageBox> question_;
  Action waiting_;  // for the answer
};

}  // namespace phaselens::ui
