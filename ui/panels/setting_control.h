#pragma once

#include <QWidget>

#include "core/pipeline/settings.h"

namespace phaselens::ui {

class Workspace;

// A control that suits the parameter, kept in step with the workspace both ways.
QWidget* make_setting_control(Workspace& workspace, const StageSpec& spec, const Parameter& parameter);

// Null if the parameter has none.
QWidget* make_setting_slider(Workspace& workspace, const StageSpec& spec, const Parameter& parameter);

}  // namespace phaselens::ui
