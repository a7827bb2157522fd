#pragma once

#include <QWidget>

namespace phaselens::ui {

class Commands;
class ProgramController;

// The recorded program's command and output, with Stop and Run again.
QWidget* make_program_panel(ProgramController& program, const Commands& commands);

}  // namespace phaselens::ui
