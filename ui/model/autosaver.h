#pragma once

#include <QLockFile>

#include "core/formats/recording/recording_writer.h"
#include "ui/model/workspace.h"

namespace phaselens::ui {

// Saves the work as it goes: into the user's recording if there is one, and otherwise into a private file
// that outlives only a crash.
class Autosaver : public QObject {
  Q_OBJECT

 public:
  explicit Autosaver(Workspace& workspace);
  ~Autosaver() override;

  // From now on, or from when something is opened, until something else is.
  void keep_in(const QString& path);
  // Empty while the work is unsaved.
  const QString& path() const { return path_; }

  // Moves the newest file that a crash has left to recovered_path. False if there is none.
  static bool take_leftover();
  static QString recovered_path();

 signals:
  void path_changed();

 private:
  void begin();
  void end();
  void save_points();
  void save_run(const RunRecord& run);
  void report_failure(const QString& message);

  Workspace& workspace_;
  QString path_;
  const QString private_path_;
  QLockFile lock_;
  std::unique_ptr<RecordingWriter> writer_;
  int generation_ = 0;
};

}  // namespace phaselens::ui
