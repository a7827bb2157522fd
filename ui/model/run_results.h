#pragma once

#include "ui/model/workspace.h"

namespace phaselens::ui {

// A run's points, and what it made of them.
struct RunTracks {
  std::vector<Query> queries;
  std::vector<Track> tracks;
};

// Keeps each run's tracks, which the next run replaces in the workspace. The oldest give way to the newest.
class TrackArchive : public QObject {
 public:
  explicit TrackArchive(Workspace& workspace);

  // Null if they were not kept, as of playback or a run from a file.
  std::shared_ptr<const RunTracks> find(int run_id) const;

 private:
  void keep(int run_id);

  Workspace& workspace_;
  std::map<int, std::shared_ptr<const RunTracks>> by_run_;
};

// All that it takes to show what a run made of the open clip.
struct RunResults {
  QString name;
  // The stages that are run again for each picture, which are those that read no points.
  Setup shown = {};
  std::shared_ptr<const RunTracks> tracks = {};
  std::vector<StageReport> reports = {};
  // Where they are not quite the run's own.
  std::vector<std::string> caveats = {};
};

// Copies what it needs of the workspace. The function is for another thread: it tracks again what was not
// kept, and scores the tracks against any truth. It throws Error or Cancelled.
std::function<RunResults(const Progress&)> gather_results(Workspace& workspace, const TrackArchive& archive,
                                                          int run_index);

}  // namespace phaselens::ui
