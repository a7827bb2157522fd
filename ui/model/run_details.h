#pragma once

#include <QTimer>

#include "core/profile/kernel_table.h"
#include "core/profile/timeline.h"
#include "ui/model/job_thread.h"
#include "ui/model/run_log.h"

namespace phaselens::ui {

// The figures of a selected range.
struct RangeDetails {
  Interval times;
  RangeStatistics statistics;
  // These two are of the steps that it touches.
  Excerpt excerpt;
  std::vector<KernelRow> kernels;
};

// What takes every span of the run on show to work out. It is made in the background, and only while wanted.
class RunDetails : public QObject {
  Q_OBJECT

 public:
  explicit RunDetails(const RunLog& log);

  void set_wanted(bool is_wanted);

  int run_id() const { return run_id_; }
  // Null until there is a run.
  const Timeline* timeline() const { return timeline_.get(); }
  // Of the selected range, or else of the run.
  const std::vector<KernelRow>& kernels() const { return range_ ? range_->kernels : kernels_; }
  // Null without a selection. It is made whether or not the rest is wanted.
  const RangeDetails* range() const { return range_.get(); }

 signals:
  void changed();
  void range_changed();
  void failed(const QString& message);

 private:
  void refresh_if_due();
  void refresh_range();
  void fail(const QString& message);

  const RunLog& log_;
  bool is_wanted_ = false;
  bool is_working_ = false;
  int run_id_ = 0;
  std::shared_ptr<const Timeline> timeline_;
  std::vector<KernelRow> kernels_;
  std::shared_ptr<const RangeDetails> range_;
  QTimer rest_;
  JobThread range_thread_{failures_to(this, &RunDetails::failed)};
  JobThread thread_{failures_to(this, &RunDetails::fail)};
};

}  // namespace phaselens::ui
