#include "ui/model/run_engine.h"

#include "core/base/error.h"

namespace phaselens::ui {

void RunEngine::start(RunOrder request) {
  cancel();
  RunRecord record;
  record.what = request.what;
  record.is_playback = is_playback_ = request.is_playback;
  record.gesture = request.gesture;
  record.setup = request.setup;
  progress_ = -1;
  kernels_compiled_ = 0;
  running_id_ = log_.begin(std::move(record));
  const auto job = std::make_shared<RunJob>(std::move(request));
  thread_.add([this, job, id = running_id_](const std::stop_token& stop) { execute(*job, id, stop); });
  emit changed();
}

void RunEngine::cancel() {
  if (!is_running()) return;
  thread_.cancel();
  log_.end(std::exchange(running_id_, 0), RunState::stopped);
  emit changed();
}

void RunEngine::execute(RunJob& job, int id, const std::stop_token& stop) {
  QString failure;
  try {
    job.run(
        runner_,
        [&](RunReport report) { post(this, [this, id, report = std::move(report)] { take(id, report); }); },
        stop);
  } catch (const Cancelled&) {
    return;
  } catch (const StreamEnded&) {
    failure = QString::fromStdString(job.request().clip->warnings().front());
  } catch (const std::exception& error) {
    failure = QString::fromUtf8(explain(error));
  }
  post(this, [this, id, revisions = job.request().revisions, failure] { conclude(id, revisions, failure); });
}

void RunEngine::take(int id, const RunReport& report) {
  points_.store(report.results);
  log_.update(id, report.news);
  if (running_id_ != id) return;
  progress_ = report.progress;
  kernels_compiled_ +=
      static_cast<int>(std::ranges::count(report.news.piece->spans, Action::compile, &Span::action));
  for (const std::string& warning : report.warnings) emit warned(QString::fromStdString(warning));
  if (report.live_frame) emit live_frame_done(*report.live_frame);
  emit changed();
}

void RunEngine::conclude(int id, std::span<const std::uint64_t> revisions, const QString& failure) {
  if (running_id_ != id) return;
  running_id_ = 0;
  log_.end(id, failure.isEmpty() ? RunState::finished : RunState::stopped);
  if (failure.isEmpty()) points_.mark_complete(revisions);
  emit changed();
  failure.isEmpty() ? emit finished() : emit failed(failure);
}

}  // namespace phaselens::ui
