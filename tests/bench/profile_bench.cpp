#include <fmt/core.h>

#include "app/operators.h"
#include "core/base/text.h"
#include "core/media/clip.h"
#include "core/media/sample_files.h"
#include "core/ops/track/compute/track_stage.h"
#include "core/sample/moving_texture.h"
#include "tests/bench/bench.h"
#include "tests/support/process.h"

namespace phaselens::bench {
namespace {

std::vector<std::string> available_devices() {
  std::vector<std::string> ids;
  for (const DeviceInfo& device : machine_devices().list()) {
    if (device.available) ids.push_back(device.id);
  }
  return ids;
}

// Two clock readings and one append.
double span_cost_ms() {
  constexpr int kSpans = 100'000;
  const Activity activity{Phase::host, "bench", "span"};
  const auto record = [&] {
    Recorder recorder;
    for (int i = 0; i < kSpans; ++i) const ScopedSpan span(recorder, activity);
  };
  return race({record}, 9).front() / kSpans;
}

void race_profiling(const Clip& clip, const std::string& device) {
  const ClipInfo& info = clip.info();
  const auto backend = machine_devices().open(device);
  const std::vector<Query> queries = scattered_queries(info.size, 24, 40);
  std::size_t spans = 0;
  const auto run = [&](bool keeps_spans) {
    Recorder recorder(1, keeps_spans);
    track_queries(*clip.make_reader(0), *backend, queries, info.all_frames(), {TrackMethod::fast}, {},
                  recorder);
    if (keeps_spans) spans = recorder.finish().spans.size();
  };
  const auto ms = race({[&] { run(true); }, [&] { run(false); }}, 41);
  print_row(device + ", with spans", ms[0], "without", ms[1],
            fmt::format("{:+.2f}%", 100 * (ms[0] / ms[1] - 1)), "under 1%");
  // That difference is mostly noise, so the cost is also counted directly.
  print_note(device + ", spans times the cost of one",
             fmt::format("{:.3f}% of the run", 100 * span_cost_ms() * static_cast<double>(spans) / ms[0]));
}

// The stopwatch is around the whole process, so it also sees loading, writing and exit.
void compare_with_stopwatch(const SampleFiles& files, const std::string& device,
                            const test::TempFolder& folder) {
  const Nanoseconds start = host_now();
  test::run_phaselens({"track", files.video, "--queries", files.queries, "--device", device, "--method",
                       "fast", "--repeat", "30", "--timings", folder / "t.csv"});
  const double stopwatch_ms = to_milliseconds(host_now() - start);
  const double rows_ms = test::PlainCsv(folder / "t.csv").sum("wall_ms");
  print_row(device + ", sum of the CSV's rows", rows_ms, "stopwatch on the process", stopwatch_ms,
            fmt::format("{:+.2f}%", 100 * (rows_ms / stopwatch_ms - 1)), "within 2%");
}

const Benchmark kProfiling("profiling, 24 points through 60 frames of 720p H.264", [] {
  const test::TempFolder folder;
  const SampleFiles files = write_sample(folder.path(), {.scene = {{1280, 720}, 60}, .with_depth = false});
  for (const std::string& device : available_devices()) {
    race_profiling(*open_clip(files.video), device);
    compare_with_stopwatch(files, device, folder);
  }
});

const Benchmark kColdStart("start-up, 24 points through 300 frames at 256x256", [] {
  const test::TempFolder folder;
  const SampleFiles files = write_sample(folder.path(), {.scene = {{256, 256}, 300}, .with_depth = false});
  for (const std::string& device : available_devices()) {
    for (const char* method : {"fast", "robust"}) {
      // A new process with empty compile caches; its second run is the warm one.
      const test::TempFolder cache;
      test::run({"env", "POCL_CACHE_DIR=" + cache.path(), "CUDA_CACHE_PATH=" + cache.path(),
                 test::built_program("phaselens"), "track", files.video, "--queries", files.queries,
                 "--device", device, "--method", method, "--repeat", "2", "--timings", cache / "t.csv"});
      const test::PlainCsv timings(cache / "t.csv");
      const double cold_ms = timings.number(300, "start_ms");
      print_note(device + ", " + method, fmt::format("cold {}, warm {}", format_duration(cold_ms),
                                                     format_duration(timings.sum("wall_ms") - cold_ms)));
    }
  }
});

}  // namespace
}  // namespace phaselens::bench
