#include "core/capture/program_recorder.h"

#include <csignal>
#include <utility>

#include "core/base/thread_pool.h"

namespace phaselens {
namespace {

constexpr std::chrono::milliseconds kDrainInterval(25);
constexpr Nanoseconds kTimeToEnd = 3'000'000'000;
constexpr std::size_t kMostOutputBytes = 1 << 18;

std::vector<std::string> environment_for(const ProgramCommand& command, Injection& injection) {
  // Python holds back what it writes to a pipe.
  if (command.is_detached) injection.set("PYTHONUNBUFFERED", "1");
  return injection.environment();
}

}  // namespace

ProgramRecorder::ProgramRecorder(const ProgramCommand& command, std::unique_ptr<Injection> injection)
    : injection_(std::move(injection)),
      about_{command.text(), 0, host_now()},
      program_(command, environment_for(command, *injection_)),
      reader_(injection_->ring_folder()) {
  about_.process = program_.id();
  for (const std::string& problem : injection_->problems())
    log_.add(0, {.kind = wire::Kind::problem}, problem);
  follower_ = std::jthread([this] { follow(); });
}

void ProgramRecorder::follow() {
  yield_to_waker();
  for (bool has_ended = false; !has_ended;) {
    std::string output;
    const std::optional<int> status = program_.wait(kDrainInterval, output);
    const Nanoseconds now = host_now();
    const std::scoped_lock lock(mutex_);
    about_.end = now;
    try {
      reader_.drain(log_);
      output_ += output;
    } catch (const std::bad_alloc&) {
      log_.add_dropped(1);
    }
    if (output_.size() > 2 * kMostOutputBytes) output_.erase(0, output_.size() - kMostOutputBytes);
    // A shell dies of SIGTERM at once, and what it started may not.
    has_ended = status && (!has_signalled_ || has_killed_ || !program_.send(0));
    if (has_ended) {
      end_ = {*status, has_signalled_};
    } else {
      signal_if_due();
    }
  }
  ended_.notify_all();
}

void ProgramRecorder::signal_if_due() {
  if (!asked_to_end_at_) return;
  if (!std::exchange(has_signalled_, true)) program_.send(SIGTERM);
  if (host_now() > *asked_to_end_at_ + kTimeToEnd && !std::exchange(has_killed_, true))
    program_.send(SIGKILL);
}

std::optional<ProgramEnd> ProgramRecorder::wait(std::chrono::nanoseconds longest) {
  std::unique_lock lock(mutex_);
  ended_.wait_for(lock, longest, [this] { return end_.has_value(); });
  return end_;
}

void ProgramRecorder::end_program() {
  const std::scoped_lock lock(mutex_);
  asked_to_end_at_ = asked_to_end_at_.value_or(host_now());
}

Capture ProgramRecorder::snapshot(std::size_t most_events) {
  const std::scoped_lock lock(mutex_);
  Capture capture = about_;
  capture.end = std::max(capture.start, capture.end);
  log_.copy_to(capture, most_events);
  return capture;
}

std::string ProgramRecorder::take_output() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(output_, {});
}

}  // namespace phaselens
