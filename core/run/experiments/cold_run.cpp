#include "core/run/experiments/cold_run.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <filesystem>

#include "core/base/rest.h"
#include "core/base/text.h"
#include "core/formats/input_file.h"
#include "core/formats/recording/recording.h"
#include "core/formats/scratch_folder.h"

namespace phaselens {
namespace {

std::vector<std::string> cold_environment(const std::string& empty_folder) {
  std::vector<std::string> variables{"CUDA_FORCE_PTX_JIT=1"};
  for (const char* cache :
       {"CUDA_CACHE_PATH", "POCL_CACHE_DIR", "NEO_CACHE_DIR", "AMD_COMGR_CACHE_DIR", "MESA_SHADER_CACHE_DIR"})
    variables.push_back(cache + ('=' + empty_folder));
  // Of two with one name, the first counts.
  for (char** variable = environ; *variable != nullptr; ++variable) variables.emplace_back(*variable);
  return variables;
}

std::vector<char*> as_pointers(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  for (std::size_t i = 0; i < texts.size(); ++i) pointers[i] = texts[i].data();
  return pointers;
}

pid_t spawn(std::vector<std::string> command, std::vector<std::string> environment,
            const std::string& errors) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, errors.c_str(), O_WRONLY | O_CREAT, 0600);
  pid_t child = 0;
  const int failure = posix_spawn(&child, command[0].c_str(), &files, nullptr, as_pointers(command).data(),
                                  as_pointers(environment).data());
  posix_spawn_file_actions_destroy(&files);
  if (failure != 0)
    throw Error(command[0] + ": cannot be started for a cold run: " + std::strerror(failure) +
                ". Install it there.");
  return child;
}

}  // namespace

Profile run_cold(std::vector<std::string> arguments, const std::stop_token& stop) {
  const ScratchFolder folder;
  arguments.insert(arguments.begin(),
                   std::filesystem::read_symlink("/proc/self/exe").replace_filename("phaselens"));
  arguments.insert(arguments.end(), {"--record", folder / "cold.phaselens"});
  const pid_t child = spawn(arguments, cold_environment(folder.path()), folder / "errors");
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (rest_for(std::chrono::milliseconds(20), stop)) continue;
    kill(child, SIGKILL);
    waitpid(child, &status, 0);
    throw Cancelled();
  }
  throw_if_stopped(stop);
  if (!WIFEXITED(status))
    throw Error(std::string("The cold run was ended by a signal: ") + strsignal(WTERMSIG(status)) + '.');
  if (WEXITSTATUS(status) != 0)
    throw Error("The cold run failed: " + std::string(trim(read_text_file(folder / "errors"))));
  return std::move(open_recording(folder / "cold.phaselens").runs.at(0).profile);
}

}  // namespace phaselens
