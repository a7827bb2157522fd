#pragma once

#include <QWidget>

namespace phaselens::ui {

class Commands;
class ProgramController;

// Record a program, stop it, and run it again.
void bind_program_commands(const Commands& commands, ProgramController& program, QWidget& window);

}  // namespace phaselens::ui
