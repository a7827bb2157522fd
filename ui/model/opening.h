#pragma once

#include "core/formats/point_files.h"
#include "ui/model/workspace.h"

namespace phaselens::ui {

// Each works in the background. What is open stays if it fails.

// A clip, depth with what goes with it, a recording, a trace, or a network to run on what is open. For a
// recording, `moved_input` says where its video is now.
void open_path(Workspace& workspace, const QString& path, const QString& moved_input = {});
// Pictures and their depth, in either order. If neither is depth, it opens the first.
void open_pair(Workspace& workspace, const QString& first, const QString& second);

// Opens the recording that is to be kept, if it holds earlier work on the same file or no file is named.
// Otherwise the file, or the sample.
void open_at_start(Workspace& workspace, const QString& file, const QString& recording);

// From now on, reads the clip anew whenever its Black or White is changed.
void follow_grey_range(Workspace& workspace);

// Where the file can be read in two ways, these ask first.
void load_queries(Workspace& workspace, const QString& path, PointReading reading = {});
void load_reference(Workspace& workspace, const QString& path, PointReading reading = {});

}  // namespace phaselens::ui
