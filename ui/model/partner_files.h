#pragma once

#include "ui/model/workspace.h"

namespace phaselens::ui {

// Gives a newly opened clip the stages as they are set, without what belongs to the clip before: strokes,
// and partner files such as its depth, truth, guide and masks. A stage that loses a file is turned off.
void carry_stages_over(const Workspace& workspace, Contents& next);

}  // namespace phaselens::ui
