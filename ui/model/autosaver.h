#pragma once

#include "ui/model/work_files.h"
#include "ui/model/workspace.h"

namespace phaselens::ui {

// Saves the work as it goes: into the user's recording once there is one, and until then into a private file
// from which it can be recovered.
class Autosaver : public QObject {
  Q_OBJECT

 public:
  explicit Autosaver(Workspace& workspace);
  ~Autosaver() override;

  // From now on, or from when something is opened, until something else is.
  void keep_in(const QString& path);
  // Keeps it in the recording that it is in, or was opened from. False if there is none, and it needs a name.
  bool save();
  // Empty while the work is unsaved.
  const QString& path() const { return path_; }
  bool is_kept() const { return is_open_ && !path_.isEmpty(); }
  // Calls back once all the work as it then stands is on disk, or has failed to get there.
  void write_then(const std::function<void()>& then);

  // Whether closing the work would lose what the user did: points, scale, strokes, or a recording's settings.
  bool is_modified() const { return is_modified_; }
  // The user gives that up, and the work is about to be closed.
  void discard();

  WorkFiles& files() { return files_; }

 signals:
  // The path, or whether the work is modified.
  void changed();

 private:
  void follow_work();
  void on_closing(Contents& next);
  void on_opened();
  void let_go(WorkFiles::Fate fate);
  bool differs_from_opened() const;
  void note_change();
  void begin(const std::string& fingerprint = {});
  void save_points(RecordingWriter& writer);
  void save_everything(RecordingWriter& writer);
  void on_failure(const QString& message);

  Workspace& workspace_;
  QString path_;
  bool is_open_ = false;
  bool is_modified_ = false;
  bool is_recovered_ = false;
  bool can_save_in_origin_ = false;
  bool has_used_a_name_ = false;
  std::uint64_t changes_ = 0;
  std::vector<Query> opened_queries_;
  std::vector<TrackEdits> opened_edits_;
  LengthScale opened_scale_;
  FrameRange opened_range_;
  QString opened_truth_;
  std::vector<StageChoice> opened_stages_;
  WorkFiles files_;
};

}  // namespace phaselens::ui
