#pragma once

#include "ui/model/job_thread.h"
#include "ui/model/point_set.h"
#include "ui/model/run_job.h"

namespace phaselens::ui {

// Runs pipelines on a thread of its own, and feeds the log and
// the points as results come.
class RunEngine : public QObject {
  Q_OBJECT

 public:
  RunEngine(Runner& runner, RunLog& log, PointSet& points) : runner_(runner), log_(log), points_(points) {}

  // Stops the run in progress.
  void start(RunOrder request);
  void cancel();

  bool is_running() const { return running_id_ != 0; }
  // Running, and not merely measuring playback.
  bool is_working() const { return is_running() && !is_playback_; }
  // From 0 to 1; negative before the first step is done.
  double progress() const { return progress_; }
  int kernels_compiled() const { return kernels_compiled_; }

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

  Runner& runner_;
  RunLog& log_;
  PointSet& points_;
  int running_id_ = 0;
  bool is_playback_ = false;
  double progress_ = -1;
  int kernels_compiled_ = 0;
  JobThread thread_{failures_to(this, &RunEngine::failed)};
};

}  // namespace phaselens::ui
