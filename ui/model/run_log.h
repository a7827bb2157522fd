#pragma once

#include <QObject>
#include <memory>

#include "core/formats/recording/recording.h"
#include "core/profile/excerpt.h"
#include "core/run/frame_result.h"
#include "core/run/setup.h"

namespace phaselens::ui {

enum class RunState : std::uint8_t { running, finished, stopped };

// What a run has measured since it last said.
struct RunNews {
  std::vector<Pass> passes;
  std::shared_ptr<const Profile> piece;
  std::vector<StepTiming> timings;
  Summary summary;
};

// One run as the window shows it. The figures grow while it runs.
struct RunRecord {
  int id = 0;
  QString what;
  bool is_playback = false;
  // Runs that one drag of a slider sets off share a number, and only the last is kept. 0 for none.
  int gesture = 0;
  RunState state = RunState::running;
  // Neither is known of a run from a file.
  std::optional<Setup> setup;
  std::vector<Pass> passes;

  // Other threads may hold it, and then it is copied before it grows.
  std::shared_ptr<Profile> profile = std::make_shared<Profile>();
  std::vector<StepTiming> timings;
  Summary summary;

  // This takes a while for a long trace.
  static RunRecord from(SavedRun saved);

  // The stages' own, once the run has finished. The end of a chain matters most, so it comes first.
  std::vector<Figure> figures() const;
  int planned_steps() const;
  int frame_at(int step) const;
  // The steps at which a backward pass begins, and those at which it has ended.
  std::vector<std::pair<int, int>> backward_passes() const;
  // The first step that visits the frame.
  std::optional<int> step_of(int frame) const;
};

// The runs on the open clip or of the open file, and which one is on show.
class RunLog : public QObject {
  Q_OBJECT

 public:
  RunLog();

  const std::vector<RunRecord>& runs() const { return runs_; }
  int shown_index() const { return shown_; }
  const RunRecord* shown() const { return runs_.empty() ? nullptr : &runs_[shown_]; }
  void show(int index);
  // "Run 2 · 10 points · cpu".
  QString title_of(int index) const;
  // The title, with the stages' methods: "Run 2 · 10 points · robust · cpu".
  QString label_of(int index) const;
  QStringList labels() const;

  // The range of the run on show that figures and exports follow. It goes when another run is shown.
  const std::optional<Interval>& selection() const { return selection_; }
  void select(std::optional<Interval> times);
  // "frames 10 to 20"; empty without a selection.
  QString describe_selection() const;
  // From the least to the greatest of the frames that it touches; none without a selection.
  FrameRange selected_frames() const;
  // The first stretch of steps on those frames. False if there is none.
  bool select_frames(FrameRange frames);

  // Gives its id. Replaces a last run that measured nothing, and one lap of playback with the next, so that
  // looping does not fill memory.
  int begin(RunRecord run);
  void update(int id, const RunNews& news);
  // For a run whose figures are worked out anew each time.
  void replace_last(RunRecord run);
  void end(int id, RunState state);
  void add_finding(int id, const Finding& finding);
  // The scores of the tracks as they stand. They go to the last run that tracked, and the playback since.
  void set_accuracy(const StageReport& accuracy);
  void reset(std::vector<RunRecord> runs = {}, int shown = 0);

 signals:
  void list_changed();
  void shown_changed();
  void selection_changed();
  void began(const phaselens::ui::RunRecord& run);
  void grew(int id, const std::shared_ptr<const phaselens::Profile>& piece);
  void finished(int id);
  void dropped(int id);

 private:
  void give_accuracy(RunRecord& run);

  // For playback that is still to come.
  std::optional<StageReport> accuracy_;
  std::vector<RunRecord> runs_;
  int shown_ = 0;
  int last_id_ = 0;
  std::optional<Interval> selection_;
  int selected_run_ = 0;
};

}  // namespace phaselens::ui
