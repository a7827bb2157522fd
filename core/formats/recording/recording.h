#pragma once

#include <map>
#include <span>

#include "core/base/progress.h"
#include "core/base/track_edits.h"
#include "core/base/track_measures.h"
#include "core/formats/point_files.h"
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

// The file that the tracks are scored against, and how it is read. The path is empty if there is none.
struct SavedTruth {
  std::string path;
  PointReading reading = {};
};

// What was run, apart from the points.
struct SavedSetup {
  std::string input;  // empty if there was none, as for a trace
  std::string device;
  FrameRange frames;
  int repeat = 1;
  std::vector<SavedStage> stages;
  // The input, the files that the settings name, and those that the points and their truth came from.
  std::vector<SavedFile> files;
  // When each of the input's frames is shown. Empty for a live one, and in older recordings.
  std::vector<double> frame_seconds = {};
  SavedTruth truth = {};
  LengthScale scale = {};

  // Adds those that it lacks. Empty paths are passed over.
  void add_files(std::span<const std::string> paths);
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
  // In the order of the queries, and as the tracker made them: without the edits.
  std::vector<Track> tracks = {};
  std::vector<SavedRun> runs = {};
  std::vector<std::string> warnings = {};
  // Of the file as it was read. Empty for a trace.
  std::string fingerprint = {};
  std::vector<TrackEdits> edits = {};  // in the order of the queries

  // The run to report on: the last that is not playback, or else the last. -1 if there is none.
  int main_run() const;
  // With their edits, and cut to the setup's frames.
  std::vector<Track> edited_tracks() const;
  // The files that it was made from, where they were and where they are now.
  std::vector<std::string> sources() const;
};

// Whether the file's first bytes are those of a recording or a trace, and not of a picture.
bool holds_measurements(const std::string& path);

// Opens a recording or a trace, plain or gzipped, by its content. Throws Error or Cancelled.
Recording open_recording(const std::string& path, const Progress& progress = {});

}  // namespace phaselens
