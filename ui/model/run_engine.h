#pragma once

#include "ui/model/job_thread.h"
#include "ui/model/point_set.h"
#include "ui/model/run_job.h"

namespace phaselens::ui {

// Runs pipelines on a thread of its own, which keeps the device open from run to run, and feeds the log and
// the points as results come.
class RunEngine : public QObject {
  Q_OBJECT

 public:
  RunEngine(const DeviceCatalog& catalog, DeviceLock& device_lock, RunLog& log, PointSet& points)
      : catalog_(catalog), device_lock_(device_lock), log_(log), points_(points) {}

  // Stops the run in progress.
  void start(RunRequest request);
  void cancel();

  bool is_running() const { return running_id_ != 0; }
  // Running, and not merely measuring playback.
  bool is_working() const { return is_running() && !is_playback_; }
  // From 0 to 1; negative before the first step is done.
  double progress() const { return progress_; }

 signals:
  void changed();
  void finished();
  void live_frame_done(const phaselens::Frame& frame);
  void warned(const QString& message);
  void failed(const QString& message);

 private:
  void execute(RunJob& job, int id, const std::stop_token& stop);
  void take(int id, const RunReport& report);
  void conclude(int id, std::span<const std::uint64_t> revisions, const QString& failure);

  const DeviceCatalog& catalog_;
  DeviceLock& device_lock_;
  RunLog& log_;
  PointSet& points_;
  int running_id_ = 0;
  bool is_playback_ = false;
  double progress_ = -1;

  // Only the thread touches these.
  std::string open_device_;
  std::unique_ptr<Backend> backend_;
  JobThread thread_;
};

}  // namespace phaselens::ui
