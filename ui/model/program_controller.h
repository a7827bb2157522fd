#pragma once

#include "core/capture/capture_profile.h"
#include "ui/model/experiment_controller.h"

namespace phaselens::ui {

// Records the user's own program into the workspace, run after run, until something else is opened.
class ProgramController : public QObject {
  Q_OBJECT

 public:
  ProgramController(Workspace& workspace, ExperimentController& experiments);

  void record(ProgramCommand command);
  // Compares with the last run, once it has ended.
  void run_again();
  void stop();

  bool is_open() const { return is_open_; }
  bool is_running() const { return is_running_; }
  const ProgramCommand& command() const { return command_; }

 signals:
  void changed();
  void started();
  void wrote(const QString& text);

 private:
  void start();
  void follow(const ProgramCommand& command, int round, const std::stop_token& stop);
  void conclude(Contents contents);
  void adopt(Contents contents, const std::function<void()>& then);
  void fail(const QString& message);

  Workspace& workspace_;
  ExperimentController& experiments_;
  ProgramCommand command_;
  bool is_open_ = false;
  bool is_running_ = false;
  int round_ = 0;  // news from an earlier one is dropped
  std::vector<RunRecord> finished_;
  std::stop_source stopper_;
  JobThread thread_{failures_to(this, &ProgramController::fail)};
};

}  // namespace phaselens::ui
