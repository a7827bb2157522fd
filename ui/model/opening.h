#pragma once

#include "ui/model/workspace.h"

namespace phaselens::ui {

// Where the sample is kept once it has been rendered.
QString sample_folder();

// Each works in the background. What is open stays if it fails.

// A clip, a recording, a trace, or a network to run on what is open. For a recording, `moved_input` says
// where its video is now.
void open_path(Workspace& workspace, const QString& path, const QString& moved_input = {});
void open_sample(Workspace& workspace);

// Opens the recording that is to be kept, if it holds earlier work on the same file or no file is named.
// Otherwise the file, or the sample.
void open_at_start(Workspace& workspace, const QString& file, const QString& recording);

void load_queries(Workspace& workspace, const QString& path);
void load_reference(Workspace& workspace, const QString& path);

}  // namespace phaselens::ui
