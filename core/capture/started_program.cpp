#include "core/capture/started_program.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <utility>

#include "core/base/text.h"

namespace phaselens {
namespace {

constexpr int kNotExecutable = 126;
constexpr int kNotFound = 127;
constexpr int kSignalled = 128;
constexpr const char* kShell = "/bin/sh";

std::vector<char*> pointers_into(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

std::string quoted_for_shell(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c >= 0x80 || std::strchr("%+,-./:=@_", c) != nullptr;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? R"('\'')" : std::string(1, c);
  return quoted + '\'';
}

// Gives the error's number, or 0. The program does not inherit what we do with signals.
int spawn(ProgramCommand command, std::vector<std::string> environment, int output, int& id) {
  posix_spawnattr_t attributes;
  posix_spawn_file_actions_t actions;
  posix_spawnattr_init(&attributes);
  posix_spawn_file_actions_init(&actions);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGXFSZ);
  if (command.is_detached) sigaddset(&signals, SIGPIPE);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                            (command.is_detached ? POSIX_SPAWN_SETPGROUP : 0));
  if (!command.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, command.folder.c_str());
  if (command.is_detached) {
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
      posix_spawn_file_actions_adddup2(&actions, output, stream);
  }
  const int error = posix_spawnp(&id, command.words.front().c_str(), &actions, &attributes,
                                 pointers_into(command.words).data(), pointers_into(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  return error;
}

}  // namespace

ProgramCommand ProgramCommand::from_shell(const std::string& text, const std::string& folder) {
  return {{kShell, "-c", text}, folder, true};
}

std::string ProgramCommand::text() const {
  if (words.size() == 3 && words[0] == kShell && words[1] == "-c") return words[2];
  std::vector<std::string> quoted(words.size());
  std::ranges::transform(words, quoted.begin(), quoted_for_shell);
  return join(quoted, " ");
}

StartedProgram::StartedProgram(const ProgramCommand& command, std::vector<std::string> environment)
    : is_detached_(command.is_detached) {
  if (std::error_code ignored;
      !command.folder.empty() && !std::filesystem::is_directory(command.folder, ignored))
    throw CannotStart(command.folder + ": there is no such folder to run the program in.", kNotFound);
  std::array pipe{-1, -1};
  const int error = is_detached_ && pipe2(pipe.data(), O_CLOEXEC) != 0
                        ? errno
                        : spawn(command, std::move(environment), pipe[1], id_);
  if (pipe[1] >= 0) close(pipe[1]);
  if (error != 0) {
    if (pipe[0] >= 0) close(pipe[0]);
    throw CannotStart(
        fmt::format("{}: it cannot be started: {}.", command.words.front(), std::strerror(error)),
        error == ENOENT ? kNotFound : kNotExecutable);
  }
  output_ = pipe[0];
  if (output_ >= 0) fcntl(output_, F_SETFL, O_NONBLOCK);
  end_watch_ = static_cast<int>(syscall(SYS_pidfd_open, id_, 0));
}

StartedProgram::~StartedProgram() {
  for (const int descriptor : {end_watch_, output_}) {
    if (descriptor >= 0) close(descriptor);
  }
}

// One read takes all that a pipe holds.
void StartedProgram::read_output(std::string& output) {
  std::array<char, 1 << 16> bytes;
  const ssize_t count = output_ >= 0 ? read(output_, bytes.data(), bytes.size()) : -1;
  if (count > 0) output.append(bytes.data(), count);
  if (count == 0) close(std::exchange(output_, -1));
}

std::optional<int> StartedProgram::wait(std::chrono::milliseconds longest, std::string& output) {
  std::array<pollfd, 2> watched{{{end_watch_, POLLIN, 0}, {output_, POLLIN, 0}}};
  poll(watched.data(), watched.size(), static_cast<int>(longest.count()));
  if (int status = 0; !status_ && waitpid(id_, &status, WNOHANG) != 0) {
    status_ = WIFSIGNALED(status) ? kSignalled + WTERMSIG(status) : WEXITSTATUS(status);
    if (end_watch_ >= 0) close(std::exchange(end_watch_, -1));
  }
  read_output(output);
  return status_;
}

bool StartedProgram::send(int signal) const {
  return (is_detached_ || !status_) && kill(is_detached_ ? -id_ : id_, signal) == 0;
}

}  // namespace phaselens
