#pragma once

#include <QTimer>

#include "core/profile/kernel_table.h"
#include "core/profile/timeline.h"
#include "ui/model/job_thread.h"
#include "ui/model/run_log.h"

namespace phaselens::ui {

// What takes every span of the run on show to work out. It is made in the background, and only while wanted.
class RunDetails : public QObject {
  Q_OBJECT

 public:
  explicit RunDetails(const RunLog& log);

  void set_wanted(bool is_wanted);

  int run_id() const { return run_id_; }
  // Null until there is a run.
  const Timeline* timeline() const { return timeline_.get(); }
  const std::vector<KernelRow>& kernels() const { return kernels_; }

 signals:
  void changed();
  void failed(const QString& message);

 private:
  void refresh_if_due();
  void fail(const QString& message);

  const RunLog& log_;
  bool is_wanted_ = false;
  bool is_working_ = false;
  int run_id_ = 0;
  std::shared_ptr<const Timeline> timeline_;
  std::vector<KernelRow> kernels_;
  QTimer rest_;
  JobThread thread_{failures_to(this, &RunDetails::fail)};
};

}  // namespace phaselens::ui
