#pragma once

#include "ui/model/workspace.h"

namespace phaselens::ui {

// The sample is rendered when the program is built, and copied here when it is first opened.
QString sample_folder();
bool shows_sample(const Workspace& workspace);

// Plays it, with a few points to track.
void open_sample(Workspace& workspace);

// A device that has transfers and waits, a GPU if there is one; null if there is none.
const DeviceInfo* find_four_phase_device(const Workspace& workspace);
// Runs light work on the sample there, decoded in series, so that no phase hides another. The device and
// settings that it replaces come back with whatever is opened next.
void show_four_phases(Workspace& workspace, const std::function<void()>& then);

// From now on, renders the sample's depth before a stage first reads it. It is too large to build in.
void supply_sample_depth(Workspace& workspace);

}  // namespace phaselens::ui
