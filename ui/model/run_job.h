#pragma once

#include <QString>
#include <mutex>

#include "core/run/runner.h"
#include "ui/model/run_log.h"

namespace phaselens::ui {

struct RunOrder {
  std::shared_ptr<const Clip> clip;
  QString what;
  Setup setup;
  bool is_playback = false;
  int gesture = 0;
  // A live run goes on from the picture on show, on which its points were placed.
  std::optional<Frame> first_live_frame;
  // The points that get the tracks, in the order of the queries. Empty if the run is only measured.
  std::vector<std::uint64_t> revisions;
};

// What a run has produced since the last report.
struct RunReport {
  std::vector<KeyedSample> results;
  std::optional<Frame> live_frame;
  double progress = -1;
  RunNews news;
  std::vector<std::string> warnings;
};

// One run for the window, and a steady flow of reports on it.
class RunJob {
 public:
  using Listener = std::function<void(RunReport)>;

  explicit RunJob(RunOrder request) : request_(std::move(request)) {}

  const RunOrder& request() const { return request_; }

  // The listener is called from other threads, and a last time however the run ends.
  void run(Runner& runner, const Listener& listener, const std::stop_token& stop);

 private:
  void hand_over(double progress);
  void keep_reporting(const Listener& listener, const std::stop_token& done);
  RunReport take_report(bool is_last);

  const RunOrder request_;
  std::optional<Recorder> recorder_;
  RunReport this_step_;

  std::mutex mutex_;
  RunReport unreported_;

  std::exception_ptr reporter_failure_;
  Analysis analysis_;
  std::size_t known_steps_ = 0;
  std::size_t known_spans_ = 0;
};

}  // namespace phaselens::ui
