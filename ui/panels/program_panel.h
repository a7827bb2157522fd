#pragma once

#include <QWidget>

namespace phaselens::ui {

class Commands;
class ProgramController;

struct ProgramPanel {
  QWidget* body;
  QWidget* header;
};

// The recorded program's command and output, with Stop and Run again.
ProgramPanel make_program_panel(ProgramController& program, const Commands& commands);

}  // namespace phaselens::ui
