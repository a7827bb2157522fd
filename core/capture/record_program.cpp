#include "core/capture/record_program.h"

#include <csignal>

#include "core/formats/recording/recording_writer.h"
#include "core/profile/fragment.h"
#include "core/run/saved_setup.h"

namespace phaselens {
namespace {

// Saving means interpreting every event again, which must take little from the program.
constexpr Nanoseconds kLeastSaveInterval = 2'000'000'000;
constexpr int kRestPerSave = 200;

constexpr std::array kForwardedSignals{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

std::atomic<int> signalled_process = 0;

// What a terminal sends has gone to the program as well.
void forward_signal(int signal, siginfo_t* origin, void* /*context*/) {
  const int process = signalled_process;
  if (origin->si_code != SI_KERNEL && process > 0 && origin->si_pid != process) kill(process, signal);
}

class SignalForwarder {
 public:
  explicit SignalForwarder(int process) {
    signalled_process = process;
    struct sigaction forward{};
    forward.sa_sigaction = forward_signal;
    forward.sa_flags = SA_SIGINFO | SA_RESTART;
    for (std::size_t i = 0; i < before_.size(); ++i) sigaction(kForwardedSignals[i], &forward, &before_[i]);
  }
  ~SignalForwarder() {
    for (std::size_t i = 0; i < before_.size(); ++i) sigaction(kForwardedSignals[i], &before_[i], nullptr);
  }
  SignalForwarder(const SignalForwarder&) = delete;
  SignalForwarder& operator=(const SignalForwarder&) = delete;

 private:
  std::array<struct sigaction, kForwardedSignals.size()> before_{};
};

// Holds one run, which each save replaces.
class ProgramRecording {
 public:
  explicit ProgramRecording(const std::string& path) : path_(path), writer_(path, describe_machine()) {
    writer_.write_now();
  }

  const std::string& failure() const { return failure_; }

  void save(const std::function<ProgramProfile()>& make, bool is_last) try {
    if (!failure_.empty()) return;
    ProgramProfile run = make();
    const bool is_complete = !is_fragment(run.profile.caveats);
    SavedSetup setup;
    setup.input = run.video;
    if (!run.video.empty()) setup.files = {{run.video, {}}};
    writer_.set_setup(std::move(setup));
    writer_.drop_run(saves_);
    writer_.begin_run(++saves_, kProgramRunTitle, false);
    writer_.add_to_run(saves_, std::make_shared<const Profile>(std::move(run.profile)));
    if (!is_last) {
      writer_.write_now();
      return;
    }
    if (is_complete) writer_.finish_run(saves_);
    writer_.close();
    if (is_complete) remove_earlier_file(path_);
  } catch (const std::exception& error) {
    failure_ = explain(error);
  }

 private:
  std::string path_;
  RecordingWriter writer_;
  int saves_ = 0;
  std::string failure_;
};

ProgramEnd wait_for_end(ProgramRecorder& recorder, const RecordOptions& options,
                        std::optional<ProgramRecording>& recording) {
  const SignalForwarder forwarder(recorder.process());
  const Nanoseconds start = host_now();
  const auto limit = static_cast<Nanoseconds>(options.seconds * 1e9);
  for (Nanoseconds next_save = start + kLeastSaveInterval;;) {
    if (const std::optional<ProgramEnd> end = recorder.wait(std::chrono::milliseconds(50))) return *end;
    const Nanoseconds now = host_now();
    if (limit > 0 && now - start >= limit) recorder.end_program();
    if (!recording || now < next_save) continue;
    recording->save([&] { return profile_capture(recorder.snapshot(), options.steps, {}); }, false);
    next_save = host_now() + std::max(kLeastSaveInterval, kRestPerSave * (host_now() - now));
  }
}

}  // namespace

RecordedProgram record_program(const RecordOptions& options) {
  std::optional<ProgramRecording> recording;
  if (!options.path.empty()) recording.emplace(options.path);
  ProgramRecorder recorder(options.command);
  const ProgramEnd end = wait_for_end(recorder, options, recording);
  ProgramProfile run = profile_capture(recorder.snapshot(), options.steps, end);
  if (recording) recording->save([&] { return run; }, true);
  const bool ended_as_asked =
      end.was_ended_by_us && (end.status == 128 + SIGTERM || end.status == 128 + SIGKILL);
  return {std::move(run.profile), ended_as_asked ? 0 : end.status, recording ? recording->failure() : ""};
}

}  // namespace phaselens
