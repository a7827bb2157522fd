#pragma once

#include <QStringList>
#include <future>

#include "core/formats/recording/recording_writer.h"
#include "ui/model/job_thread.h"
#include "ui/model/recovery.h"

namespace phaselens::ui {

// The files that hold the open work. It makes, closes and removes them on a thread of its own, in the order
// that it is asked to. A private file goes only once another holds the work, or the work is let go.
class WorkFiles : public QObject {
  Q_OBJECT

 public:
  struct Target {
    QString path;                     // empty for a private file
    std::vector<std::string> inputs;  // which it must not replace
    // If not empty, the file is replaced only while it has this fingerprint.
    std::string fingerprint;
  };

  // Waits for what it was asked to do.
  ~WorkFiles() override;

  // Closes the file before. `fill` hands the new writer all the work so far.
  void write_to(const Target& target, const std::string& machine,
                const std::function<void(RecordingWriter&)>& fill);
  // Null while there is no file, and after a failure.
  RecordingWriter* writer() const { return writer_.get(); }
  // The work was recovered from this private file.
  void take_over(const QString& path);
  void set_edited(bool is_edited);
  // Ready once all that the writer has been handed is on disk, or its failure has been posted.
  std::shared_future<void> flush();

  enum class Fate : std::uint8_t { closed, discarded };
  // Closes the file. Edits that only a private file holds stay there, to be recovered.
  void let_go(Fate fate);

  // The reply comes on the GUI thread.
  void find_recoverable(std::function<void(const Recoverable&)> reply);

 signals:
  // Of the file that is being written.
  void failed(const QString& message);
  // Of one that was being closed.
  void closing_failed(const QString& message);
  void private_files_changed();

 private:
  void add(std::function<void()> job);
  void close();
  void report(int generation, const QString& message);
  void remove_private_files();

  std::shared_ptr<RecordingWriter> writer_;
  int generation_ = 0;

  // Only the thread uses these.
  std::shared_ptr<RecordingWriter> started_;
  QStringList private_files_;
  bool is_edited_ = false;

  JobThread thread_{failures_to(this, &WorkFiles::closing_failed)};
};

}  // namespace phaselens::ui
