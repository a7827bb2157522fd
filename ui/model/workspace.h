#pragma once

#include <QStringList>

#include "core/run/saved_setup.h"
#include "ui/model/tasks.h"
#include "ui/model/truth_scorer.h"

namespace phaselens::ui {

enum class Severity : std::uint8_t { note, warning, error };

struct StageChoice {
  Settings settings;
  bool is_on = false;
  // The id of the stage whose result it reads; empty for the source.
  std::string input = {};

  bool operator==(const StageChoice&) const = default;
};

// What takes the place of whatever was open: a clip, runs from a file, or both.
struct Contents {
  QString title;
  std::shared_ptr<const Clip> clip = {};
  // The path, machine and points of the recording, if it came from one.
  Recording origin = {};
  std::vector<StageChoice> stages = {};  // only those to change
  std::vector<RunRecord> runs = {};
  int main_run = 0;
  Reference reference = {};
  std::string device = {};  // empty to keep it
};

// All that the window shows, and the rules for which change sets off which run.
class Workspace : public QObject {
  Q_OBJECT

 public:
  Workspace(const Registry& registry, const DeviceCatalog& catalog, std::string device);

  Runner& runner() { return runner_; }
  const Registry& registry() const { return runner_.registry(); }
  Player& player() { return player_; }
  PointSet& points() { return points_; }
  RunLog& log() { return log_; }
  RunEngine& engine() { return engine_; }
  Tasks& tasks() { return tasks_; }
  TruthScorer& truth() { return truth_; }

  // Replaces what is open once the guard allows it, which may be later or never, and then calls `then`.
  void adopt(Contents contents, const std::function<void()>& then = {});
  using Guard = std::function<void(const std::function<void()>& proceed)>;
  void set_guard(Guard guard) { guard_ = std::move(guard); }
  // The same frames, read in another way. All else stays.
  void replace_clip(std::shared_ptr<const Clip> clip);
  // Empty if nothing is open.
  const QString& title() const { return title_; }
  // Null for a trace, and for a recording whose video is not here.
  const std::shared_ptr<const Clip>& clip() const { return clip_; }
  // Where the runs came from, without its points and runs. The path is empty unless that was a file.
  const Recording& origin() const { return origin_; }
  // The files that an export must not replace.
  std::vector<std::string> inputs() const;

  // A file that points or their truth were read from, which the recording remembers.
  void add_source(const std::string& path);

  const Reference& reference() const { return truth_.reference(); }

  // Empty until the drivers have answered.
  const std::vector<DeviceInfo>& devices() const { return devices_; }
  const std::string& device() const { return device_; }
  void set_device(const std::string& id);

  // The stages, then the pipeline's own settings, which are always on.
  const std::vector<StageChoice>& stages() const { return stages_; }
  const StageChoice& stage(const StageSpec& spec) const;
  // A stage that another reads is turned on with it, and its readers go back to the source when it is turned
  // off. Changes within one gesture, such as a drag, leave one run in the log.
  void set_stage(const StageChoice& choice, int gesture = 0);
  // It may put such a change off, as until the files for it are there.
  using StageGuard = std::function<void(const StageChoice&, const std::function<void()>& proceed)>;
  void set_stage_guard(StageGuard guard) { stage_guard_ = std::move(guard); }
  int begin_gesture() { return ++last_gesture_; }
  // Takes the device and the settings of the stages that it runs.
  void apply(const Setup& setup);
  // For the player's range, with every point. It reaches out to any anchor beyond that.
  Setup setup() const;
  SavedSetup saved_setup() const;

  // Measures tracks by the known length and the frames' own times.
  TrackGauge gauge() const;
  bool can_edit_points() const;
  void add_points(const std::vector<Anchor>& anchors);
  void add_queries(std::vector<Query> queries);

  void run_everything(int gesture = 0);
  void cancel();

 signals:
  // A file is about to be read, as the next task.
  void opening();
  // What is open is about to be replaced.
  void closing(phaselens::ui::Contents& next);
  void sources_changed();
  void clip_changed();
  // Earlier messages no longer apply.
  void messages_outdated();
  void devices_changed();
  void stages_changed();
  void message(phaselens::ui::Severity severity, const QString& text);
  // `chosen` takes an answer's index, and is not called if the user cancels.
  void question(const QString& text, const QStringList& answers, const std::function<void(int)>& chosen);

 private:
  void replace_with(Contents contents);
  void list_devices();
  StageChoice& own_stage(const StageSpec& spec);
  bool reads_points(const StageChoice& choice) const;
  bool uses_points() const;
  void change_stage(const StageChoice& choice, int gesture);
  void keep_chains_whole(const StageChoice& changed);
  // Without the stage that reads points, and without frames.
  Setup shown_stages() const;
  void show_error(const QString& text);
  void show_stages();
  void show_new_warnings();
  RunOrder base_request() const;
  void run_incomplete(bool even_without_points, int gesture = 0);
  void measure_playback();

  Runner runner_;
  QString title_;
  std::shared_ptr<const Clip> clip_;
  Recording origin_;
  bool is_adopting_ = false;
  std::size_t warnings_shown_ = 0;
  Guard guard_;
  StageGuard stage_guard_;
  std::vector<std::string> sources_;
  std::vector<DeviceInfo> devices_;
  std::string device_;
  bool is_device_new_ = false;  // chosen since the opening
  std::vector<StageChoice> stages_;
  int last_gesture_ = 0;

  PointSet points_;
  RunLog log_;
  Player player_;
  RunEngine engine_;
  Tasks tasks_;
  TruthScorer truth_{points_, player_, engine_, log_};
  JobThread helper_{failures_to(this, &Workspace::show_error)};
};

}  // namespace phaselens::ui
