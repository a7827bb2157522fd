#pragma once

#include "core/base/tracks.h"

// Points that pass between the picture on show and the stages.

namespace phaselens::ui {

class Workspace;

// Gives the click to whichever stage takes a point now. False if none does.
bool give_click_to_stage(Workspace& workspace, const Anchor& click);

// Adds a point to track at the centre of each detected box that holds none yet.
void add_points_in_boxes(Workspace& workspace);

}  // namespace phaselens::ui
