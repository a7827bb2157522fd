#pragma once

#include <map>

#include "core/base/progress.h"
#include "core/base/tracks.h"
#include "core/formats/recording/saved_file.h"
#include "core/profile/span.h"

namespace phaselens {

struct SavedStage {
  std::string id;
  bool is_on = true;
  std::map<std::string, std::string> values = {};
  // The names of those that are paths, until they have been remembered.
  std::vector<std::string> file_settings = {};
};

// What was run, apart from the points.
struct SavedSetup {
  std::string input;  // empty if there was none, as for a trace
  std::string device;
  FrameRange frames;
  int repeat = 1;
  std::vector<SavedStage> stages;
  // The input, and the files that the settings name.
  std::vector<SavedFile> files;

  // Reads the files that have no fingerprint yet, and makes their paths absolute wherever they stand.
  void remember_files();
};

struct SavedRun {
  std::string title;
  bool is_playback = false;
  Profile profile = {};
};

// All that a .phaselens file holds. Another profiler's trace is one with a single run and nothing else.
struct Recording {
  std::string path;
  std::string machine = {};
  SavedSetup setup = {};
  std::vector<Query> queries = {};
  std::vector<Track> tracks = {};  // in the order of the queries
  std::vector<SavedRun> runs = {};
  std::vector<std::string> warnings = {};

  // The run to report on: the last that is not playback, or else the last. -1 if there is none.
  int main_run() const;
};

// Whether the file's first bytes are those of a recording or a trace, and not of a picture.
bool holds_measurements(const std::string& path);

// Opens a recording or a trace, plain or gzipped, by its content. Throws Error or Cancelled.
Recording open_recording(const std::string& path, const Progress& progress = {});

}  // namespace phaselens
