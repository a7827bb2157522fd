#pragma once

#include <QString>

#include "core/base/progress.h"
#include "ui/model/job_thread.h"

namespace phaselens::ui {

// Slow work that the user waits for, such as opening and exporting: one at a time, with progress, and
// cancellable. A failure becomes a signal.
class Tasks : public QObject {
  Q_OBJECT

 public:
  // Runs on the GUI thread once the task has succeeded.
  using Continuation = std::function<void()>;

  void start(const QString& title, std::function<Continuation(const Progress&)> task);
  void cancel();

  bool is_busy() const { return !titles_.empty(); }
  QString title() const { return is_busy() ? titles_.front() : QString(); }
  // From 0 to 1; negative while unknown.
  double progress() const { return progress_; }

 signals:
  void changed();
  void failed(const QString& message);

 private:
  std::deque<QString> titles_;
  double progress_ = -1;
  int generation_ = 0;  // replies from before the last cancel are dropped
  JobThread thread_{failures_to(this, &Tasks::failed)};
};

}  // namespace phaselens::ui
