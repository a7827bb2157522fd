#pragma once

#include <mutex>
#include <thread>
#include <unordered_map>

#include "core/formats/recording/recording.h"
#include "core/formats/recording/recording_place.h"
#include "core/formats/sqlite.h"

namespace phaselens {

// Keeps a recording up to date, a few times a second and on a thread of its own, so that a kill loses less
// than a second. Any thread may hand it news, and none waits.
//
// The file appears with the first news in it. A file that it replaces is kept beside it as NAME.earlier until
// the recording is closed with a finished run, or with work and no fragment. It is put back if the recording
// fails.
class RecordingWriter {
 public:
  using Points = std::vector<std::pair<std::uint64_t, Query>>;
  using Edits = std::vector<std::pair<std::uint64_t, TrackEdits>>;

  // Touches no file.
  RecordingWriter(std::string path, std::string machine);
  // Without close, the recording counts as failed.
  ~RecordingWriter();
  RecordingWriter(const RecordingWriter&) = delete;
  RecordingWriter& operator=(const RecordingWriter&) = delete;

  // Writes what it has been handed, now. Before any news it only claims the name. Throws Error.
  void write_now();
  // The same, but a failure goes to the listener.
  void flush();
  // From now on a failure leaves the file as it was last written, since it holds work that no other does.
  void outlast_failure();
  // Starts writing what it has been handed. The listener hears of a failure, on the writer's thread.
  void start(std::function<void(const std::string&)> on_failure = {});

  // Its files are fingerprinted on the writer's thread.
  void set_setup(SavedSetup setup);
  // Samples of keys that are gone are dropped.
  void set_points(Points points);
  // By the points' keys. They replace all earlier ones.
  void set_edits(Edits edits);
  void add_samples(std::vector<KeyedSample> samples);
  // A run is a fragment until it is finished. Playback has no end to reach, and never is one.
  void begin_run(int id, std::string title, bool is_playback);
  void add_to_run(int id, std::shared_ptr<const Profile> piece);
  void finish_run(int id);
  void drop_run(int id);

  // Writes the rest. Throws Error if anything could not be written.
  void close();

 private:
  using Change = std::function<void(const Database&)>;

  void queue(Change change);
  void open();
  void commit(std::span<const Change> changes);
  void give_up();
  void write_piece(const Database& database, int id, const Profile& piece);

  const std::string path_;
  const std::string machine_;

  std::mutex file_mutex_;
  std::optional<RecordingPlace> place_;
  std::optional<Database> database_;
  std::set<int> fragments_;
  bool has_finished_run_ = false;
  bool has_steps_or_points_ = false;
  bool is_closed_ = false;
  bool outlasts_failure_ = false;
  std::unordered_map<Label, std::int64_t, LabelHash> label_ids_;
  std::shared_ptr<const RunDescription> last_description_;
  std::function<void(const std::string&)> on_failure_;

  std::mutex mutex_;
  std::vector<Change> changes_;
  std::string failure_;
  std::jthread thread_;
};

}  // namespace phaselens
