#pragma once

#include <QMainWindow>

namespace phaselens::ui {

class Commands;
class ExperimentController;
class PairView;
class PictureView;
class SavePrompt;
class TimingPanel;
class Workspace;

// What commands act on. It must all outlive the window's actions.
struct Parts {
  const Commands& commands;
  Workspace& workspace;
  SavePrompt& save_prompt;
  ExperimentController& experiments;
  PictureView& picture;
  PairView& pair;
  TimingPanel& timing;
  QMainWindow& window;
};

// Gives each command its effect, and keeps it enabled only while it can have one.
void bind_commands(const Parts& parts);

// The part of that which opens and saves files.
void bind_file_commands(const Parts& parts);
// The part that edits, measures and shows tracks.
void bind_track_commands(const Parts& parts);

}  // namespace phaselens::ui
