#include "ui/model/program_controller.h"

#include <QRegularExpression>
#include <QStringDecoder>

#include "core/base/text.h"

namespace phaselens::ui {
namespace {

constexpr Nanoseconds kLeastRest = kLiveInterval.count();
constexpr int kRestPerWork = 4;

RunRecord to_record(Profile profile, RunState state) {
  RunRecord run = RunRecord::from({kProgramRunTitle, false, std::move(profile)});
  run.state = state;
  return run;
}

Contents contents_for(const ProgramCommand& command) {
  // Folders would fill the title.
  static const QRegularExpression kFolders(R"([^ '"=]*/)");
  const std::string title = QString::fromStdString(command.text()).remove(kFolders).toStdString();
  Contents contents{QString::fromStdString(shorten(title.empty() ? command.text() : title, 60))};
  contents.origin.machine = describe_machine();
  return contents;
}

// The timings need no picture, so a video that we cannot read is only warned of.
void add_video(const std::string& path, Contents& contents) try {
  if (!path.empty()) contents.clip = open_clip(path);
} catch (const Error& error) {
  contents.origin.warnings.emplace_back(error.what());
}

}  // namespace

ProgramController::ProgramController(Workspace& workspace, ExperimentController& experiments)
    : workspace_(workspace), experiments_(experiments) {
  connect(&workspace, &Workspace::clip_changed, this, [this] {
    stop();
    ++round_;
    is_open_ = is_running_ = false;
    emit changed();
  });
}

void ProgramController::adopt(Contents contents, const std::function<void()>& then) {
  contents.main_run = static_cast<int>(contents.runs.size()) - 1;
  workspace_.adopt(std::move(contents), [this, then] {
    is_open_ = true;
    then();
    emit changed();
  });
}

void ProgramController::record(ProgramCommand command) {
  command.is_detached = true;
  adopt(contents_for(command), [this, command] {
    command_ = command;
    finished_.clear();
    start();
  });
}

void ProgramController::run_again() {
  if (!is_open_ || is_running_) return;
  Contents contents = contents_for(command_);
  contents.runs = finished_;
  adopt(std::move(contents), [this] { start(); });
}

void ProgramController::stop() { stopper_.request_stop(); }

void ProgramController::start() {
  is_running_ = true;
  RunRecord run;
  run.what = kProgramRunTitle;
  workspace_.log().begin(std::move(run));
  emit workspace_.messages_outdated();
  emit started();
  stopper_ = {};
  thread_.add([this, command = command_, round = round_, stopper = stopper_](const std::stop_token& closing) {
    const std::stop_callback link(closing, [&] { stopper.request_stop(); });
    follow(command, round, stopper.get_token());
  });
}

void ProgramController::follow(const ProgramCommand& command, int round, const std::stop_token& stop) {
  ProgramRecorder recorder(command);
  const std::stop_callback on_stop(stop, [&] { recorder.end_program(); });
  QStringDecoder to_text(QStringDecoder::Utf8);
  const auto tell = [&](auto news) {
    post(this,
         [this, round, output = QString(to_text(recorder.take_output())), news = std::move(news)]() mutable {
           if (round != round_) return;
           if (!output.isEmpty()) emit wrote(output);
           news();
         });
  };
  std::optional<ProgramEnd> end;
  try {
    for (Nanoseconds rest = kLeastRest; !(end = recorder.wait(std::chrono::nanoseconds(rest)));) {
      const Nanoseconds start = host_now();
      tell([this, run = to_record(profile_capture(recorder.snapshot(kLiveEvents), {}, {}).profile,
                                  RunState::running)] { workspace_.log().replace_last(run); });
      rest = std::max(kLeastRest, kRestPerWork * (host_now() - start));
    }
  } catch (const std::exception&) {
    // It could not be stopped from the window any more.
    recorder.end_program();
    throw;
  }
  ProgramProfile run = profile_capture(recorder.snapshot(), {}, end);
  Contents contents = contents_for(command);
  add_video(run.video, contents);
  if (end->status != 0 && !end->was_ended_by_us)
    contents.origin.warnings.push_back("The program ended with status " + std::to_string(end->status) + '.');
  contents.runs.push_back(
      to_record(std::move(run.profile), end->is_complete() ? RunState::finished : RunState::stopped));
  tell([this, contents = std::move(contents)] { conclude(contents); });
}

void ProgramController::conclude(Contents contents) {
  finished_.push_back(contents.runs.front());
  contents.runs = finished_;
  is_running_ = false;
  adopt(std::move(contents), [this] {
    const int last = static_cast<int>(finished_.size()) - 1;
    if (last > 0) experiments_.compare(last - 1, last);
  });
}

void ProgramController::fail(const QString& message) {
  emit workspace_.message(Severity::error, message);
  if (!std::exchange(is_running_, false)) return;
  workspace_.log().end(workspace_.log().runs().back().id, RunState::stopped);
  emit changed();
}

}  // namespace phaselens::ui
