#include "app/kit/child_process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "core/base/error.h"
#include "core/base/text.h"

namespace phaselens {
namespace {

std::string last_line_of(const std::string& path) {
  std::ifstream file(path);
  std::string last;
  for (std::string line; std::getline(file, line);) {
    if (!trim(line).empty()) last = trim(line);
  }
  return last;
}

}  // namespace

std::string find_program(const std::string& name, const std::vector<std::string>& folders) {
  const char* variable = std::getenv("PATH");
  std::istringstream path(variable != nullptr ? variable : "");
  std::vector<std::string> places;
  for (std::string place; std::getline(path, place, ':');) places.push_back(place);
  places.insert(places.end(), folders.begin(), folders.end());
  for (const std::string& place : places) {
    const std::filesystem::path program = std::filesystem::path(place) / name;
    if (access(program.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(program)) return program;
  }
  return {};
}

ChildResult run_child(std::vector<std::string> command, const std::string& log) {
  std::vector<char*> words(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) words[i] = command[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0666);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0)
    throw Error(fmt::format("{}: cannot be started: {}.", command[0], std::strerror(failure)));

  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR)
      throw Error(fmt::format("{}: its end was not seen: {}.", command[0], std::strerror(errno)));
  }
  if (WIFEXITED(status)) return {WEXITSTATUS(status), last_line_of(log)};
  return {128 + WTERMSIG(status),
          fmt::format("{} after: {}", strsignal(WTERMSIG(status)), last_line_of(log))};
}

}  // namespace phaselens
