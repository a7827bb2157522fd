#include "tests/support/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <sstream>
#include <utility>

#include "tests/cuda/standin/standin.h"

namespace phaselens::test {

Process::Process(const std::vector<std::string>& command) {
  std::vector<char*> arguments(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) arguments[i] = const_cast<char*>(command[i].c_str());
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, (folder_ / "out").c_str(), O_WRONLY | O_CREAT,
                                   0600);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, (folder_ / "err").c_str(), O_WRONLY | O_CREAT,
                                   0600);
  const int failure = posix_spawnp(&id_, arguments[0], &files, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (failure != 0) throw std::runtime_error("cannot start " + command[0]);
}

Process::~Process() {
  if (id_ == 0) return;
  send(SIGKILL);
  waitpid(id_, nullptr, 0);
}

void Process::send(int signal) const {
  if (id_ != 0) kill(id_, signal);
}

Finished Process::wait() {
  int status = 0;
  waitpid(std::exchange(id_, 0), &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(folder_ / "out"),
          read_file(folder_ / "err")};
}

std::string built_program(std::string_view name) {
  const bool on_standin = name == "phaselens" && standin::is_in_place_of_cuda();
  return PHASELENS_BIN_DIR "/" + std::string(name) + (on_standin ? "-standin" : "");
}

Finished run(const std::vector<std::string>& command) { return Process(command).wait(); }

Finished run_phaselens(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), built_program("phaselens"));
  return run(arguments);
}

// Through a small program, since a child's peak starts at that of the process that spawned it.
double peak_bytes(std::vector<std::string> command) {
  const TempFolder folder;
  command.insert(command.begin(), {"time", "--format=%M", "--output", folder / "peak"});
  if (const Finished finished = run(command); finished.status != 0) throw std::runtime_error(finished.err);
  return 1024 * std::stod(read_file(folder / "peak"));
}

void ffmpeg(std::string_view arguments, const std::vector<std::string>& paths) {
  std::vector<std::string> command{"ffmpeg", "-v", "error", "-y"};
  std::istringstream words{std::string(arguments)};
  std::size_t next_path = 0;
  for (std::string word; words >> word;) command.push_back(word == "{}" ? paths.at(next_path++) : word);
  const Finished finished = run(command);
  if (finished.status != 0) throw std::runtime_error("ffmpeg failed: " + finished.err);
}

}  // namespace phaselens::test
