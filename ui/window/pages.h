#pragma once

#include <QWidget>

namespace phaselens::ui {

class Commands;
class ExperimentController;
class Workspace;

// What stands in the picture's place when there is none.

// Ways to begin: a file, the sample, or one of the cases.
QWidget* make_start_page(const Commands& commands, ExperimentController& experiments);

// Says what the open runs are, and what they cannot tell.
QWidget* make_runs_page(Workspace& workspace, const Commands& commands);

}  // namespace phaselens::ui
