#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "core/base/error.h"

namespace phaselens {

struct ProgramCommand {
  std::vector<std::string> words;
  std::string folder = {};  // empty for ours
  // It then has no input and a process group of its own, and both its outputs come to us.
  bool is_detached = false;

  // Has the shell run the text.
  static ProgramCommand from_shell(const std::string& text, const std::string& folder = {});
  // As it could be typed.
  std::string text() const;
};

// Carries the exit status that a shell would give.
struct CannotStart : Error {
  CannotStart(const std::string& message, int shell_status) : Error(message), status(shell_status) {}

  int status;
};

// The user's program as our child. One thread uses it.
class StartedProgram {
 public:
  // Throws CannotStart.
  StartedProgram(const ProgramCommand& command, std::vector<std::string> environment);
  // A program that still runs goes on.
  ~StartedProgram();
  StartedProgram(const StartedProgram&) = delete;
  StartedProgram& operator=(const StartedProgram&) = delete;

  int id() const { return id_; }

  // Waits at most so long for its end or for output, which is appended. Gives its exit status once it has
  // ended, which is 128 and the signal's number if one ended it.
  std::optional<int> wait(std::chrono::milliseconds longest, std::string& output);
  // To a detached program's whole group. False if nothing is left to get it; 0 only asks.
  bool send(int signal) const;

 private:
  void read_output(std::string& output);

  bool is_detached_;
  int id_ = 0;
  int end_watch_ = -1;
  int output_ = -1;
  std::optional<int> status_;
};

}  // namespace phaselens
