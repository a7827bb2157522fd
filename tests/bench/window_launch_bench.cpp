#include <fmt/core.h>

#include <thread>

#include "core/base/error.h"
#include "core/formats/recording/recording.h"
#include "tests/bench/bench.h"
#include "tests/support/process.h"

namespace phaselens::bench {
namespace {

bool has_timed_points(const std::string& path) try {
  const Recording recording = open_recording(path);
  return !recording.tracks.empty() && std::ranges::any_of(recording.runs, [](const SavedRun& run) {
    return run.profile.steps.size() > 1;
  });
} catch (const Error&) {
  return false;
}

// The window keeps its work in a recording, so this also counts the time that the frames take to get there.
void launch_until_frames_are_timed() {
  const test::TempFolder home;
  const std::string recording = home / "run.phaselens";
  std::vector<std::string> command{"env", "-u", "POCL_CACHE_DIR", "QT_QPA_PLATFORM=offscreen"};
  for (const char* name : {"HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"})
    command.push_back(fmt::format("{}={}", name, home.path()));
  command.insert(command.end(), {test::built_program("phaselens-ui"), "--record", recording});
  const test::Process window(command);
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  while (!has_timed_points(recording)) {
    if (std::chrono::steady_clock::now() > deadline) throw Error("The window timed no frames of the sample.");
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

const Benchmark kLaunch("first launch, the window with empty caches", [] {
  const auto ms = race({launch_until_frames_are_timed, yardstick()}, 5);
  print_row("the sample's first timed frames", ms[0], "yardstick", ms[1],
            fmt::format("{:.1f} yardsticks", ms[0] / ms[1]), "within 60");
});

}  // namespace
}  // namespace phaselens::bench
