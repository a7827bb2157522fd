#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "core/base/text.h"
#include "core/capture/capture_profile.h"
#include "core/media/texture_clip.h"
#include "core/profile/summary.h"
#include "tests/bench/bench.h"
#include "tests/support/networks.h"

namespace phaselens::bench {
namespace {

// It times its own loop, so that nothing but the effect on the program is counted.
constexpr const char* kPipeline = R"(import cv2, sys, time
video, times = cv2.VideoCapture(sys.argv[1]), []
while True:
    times.append(time.perf_counter())
    if (frame := video.read()[1]) is None:
        break
    cv2.GaussianBlur(cv2.cvtColor(cv2.UMat(frame), cv2.COLOR_BGR2GRAY), (5, 5), 0).get()
print(1000 * (times[-1] - times[2]) / (len(times) - 3))
)";

const Benchmark kOverhead("record, a 720p OpenCL pipeline in Python", [] {
  constexpr int kPairs = 15;
  const test::TempFolder folder;
  const std::string video = write_clip(folder / "clip.mp4", {{1280, 720}}, 100);
  const std::vector<std::string> plain{"env", "OPENCV_OPENCL_DEVICE=:CPU:0", "/usr/bin/python3",
                                       folder.write("blur.py", kPipeline), video};
  std::vector<std::string> recorded{test::built_program("phaselens"), "record", "--out",
                                    folder / "run.phaselens", "--"};
  recorded.insert(recorded.end(), plain.begin(), plain.end());
  test::run(plain);
  std::array<std::vector<double>, 2> ms;
  std::vector<double> ratios;
  for (int pair = 0; pair < kPairs; ++pair) {
    for (const int side : {pair % 2, (pair + 1) % 2})
      ms[side].push_back(std::stod(test::run(side == 0 ? plain : recorded).out));
    ratios.push_back(ms[1].back() / ms[0].back());
  }
  print_row("a frame, recorded", describe(ms[1]).median, "not recorded", describe(ms[0]).median,
            fmt::format("{:+.1f}%", 100 * (describe(ratios).median - 1)), "under 2%");

  // As the window follows it: the age of the newest step on show, just before the next ones replace it.
  ProgramRecorder recorder({plain, {}, true});
  std::optional<Nanoseconds> shown;
  double lag_ms = 0;
  while (!recorder.wait(kLiveInterval)) {
    const Profile profile = profile_capture(recorder.snapshot(kLiveEvents), {}, {}).profile;
    if (Analysis(profile).summary().frames < 4 || profile.steps.back().frame >= 99) continue;
    lag_ms = std::max(lag_ms, to_milliseconds(host_now() - shown.value_or(host_now())));
    shown = profile.steps.back().end;
  }
  print_note("the live figures lag (under 500 ms)", format_duration(lag_ms));

  const auto kernel_ms = [&](const char* name) {
    return nlohmann::json::parse(test::read_file(folder / name))["totals"]["kernel_ms"].get<double>();
  };
  for (int round = 0; round < 2; ++round) {
    test::run_phaselens({"record", "--summary", folder / "outside.json", "--",
                         test::built_program("phaselens"), "track", video, "--grid", "8", "--device",
                         "opencl", "--summary", folder / "own.json"});
  }
  print_row("our tracker's kernels, from outside", kernel_ms("outside.json"), "its own figure",
            kernel_ms("own.json"),
            fmt::format("{:+.1f}%", 100 * (kernel_ms("outside.json") / kernel_ms("own.json") - 1)),
            "within 2%");
});

const Benchmark kExamples("record, compare --command on the examples", [] {
  if (test::python().empty()) return;
  const test::TempFolder folder;
  const std::string video = write_clip(folder / "clip.mp4", {{1280, 720}}, 60);
  for (const char* example : {"recompile", "input", "allocation", "round_trip"}) {
    const std::string command =
        fmt::format("'{}' '{}/{}.py' '{}'", test::python(), test::source_file("examples"), example, video);
    const auto result = nlohmann::json::parse(
        test::run_phaselens({"compare", "--command", command, "--command", command + " --cured", "--json"})
            .out);
    print_note(example, result["message"]);
  }
});

}  // namespace
}  // namespace phaselens::bench
