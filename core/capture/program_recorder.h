#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "core/capture/injection.h"
#include "core/capture/ring_reader.h"
#include "core/capture/started_program.h"

namespace phaselens {

struct ProgramEnd {
  int status = 0;
  bool was_ended_by_us = false;

  bool is_complete() const { return !was_ended_by_us && status <= 128; }
};

// Starts a program with the capture library in it, and gathers what that sees, on a thread of its own.
class ProgramRecorder {
 public:
  // Throws CannotStart or Error.
  explicit ProgramRecorder(const ProgramCommand& command,
                           std::unique_ptr<Injection> injection = std::make_unique<Injection>());
  // Waits for the program's end.
  ~ProgramRecorder() = default;
  ProgramRecorder(const ProgramRecorder&) = delete;
  ProgramRecorder& operator=(const ProgramRecorder&) = delete;

  int process() const { return program_.id(); }

  // Nothing if it still runs after so long.
  std::optional<ProgramEnd> wait(std::chrono::nanoseconds longest);
  // Sends SIGTERM, and SIGKILL if it is still there some seconds later.
  void end_program();

  Capture snapshot(std::size_t most_events = CaptureLog::kMostEvents);
  // What a detached program has written since the last call, or the end of that if it was much.
  std::string take_output();

 private:
  void follow();
  void signal_if_due();

  std::unique_ptr<Injection> injection_;
  Capture about_;
  StartedProgram program_;
  RingReader reader_;

  std::mutex mutex_;
  std::condition_variable ended_;
  CaptureLog log_;
  std::string output_;
  std::optional<ProgramEnd> end_;
  std::optional<Nanoseconds> asked_to_end_at_;
  bool has_signalled_ = false;
  bool has_killed_ = false;
  std::jthread follower_;
};

}  // namespace phaselens
