#pragma once

#include "core/formats/recording/recording_writer.h"
#include "core/media/clip.h"
#include "core/run/saved_setup.h"

namespace phaselens {

inline constexpr const char* kCommandLineRun = "command line";

// What a recording keeps of the points besides their queries and samples.
struct PointExtras {
  std::vector<TrackEdits> edits;  // in the order of the queries, or empty
  SavedTruth truth;
  LengthScale scale;
};

// Follows a command's run from another thread, and keeps its recording up to date.
class CommandRecording {
 public:
  // Claims the file, or throws Error. `sources` are files that the run reads besides those in its setup. The
  // recorder must last until the end.
  CommandRecording(const std::string& path, std::vector<std::string> sources, const Recorder& recorder);

  void start(const Clip& input, const Setup& setup, int repeat, const PointExtras& extras);
  void add(int query, int frame, const TrackSample& sample);
  void throw_if_failed() {
    if (has_failed_) close_as_fragment();
  }
  // These throw Error if any of it could not be written.
  void finish();
  void close_as_fragment();

 private:
  void hand_over();
  void stop_following();

  std::string path_;
  std::vector<std::string> sources_;
  const Recorder& recorder_;
  std::size_t known_steps_ = 0;
  std::size_t known_spans_ = 0;
  std::mutex mutex_;
  std::vector<KeyedSample> samples_;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;  // of the follower
  RecordingWriter writer_;
  std::jthread follower_;
};

}  // namespace phaselens
