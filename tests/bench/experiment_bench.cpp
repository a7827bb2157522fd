#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "app/operators.h"
#include "core/base/text.h"
#include "core/media/texture_clip.h"
#include "core/run/experiments/cases.h"
#include "core/run/experiments/trial.h"
#include "tests/bench/bench.h"
#include "tests/support/process.h"
#include "tests/support/running.h"

namespace phaselens::bench {
namespace {

constexpr int kTrials = 10;

const Benchmark kComparing(
    "experiments, ten comparisons of tracking with itself and with a fifth more points", [] {
      const test::TempFolder folder;
      const MovingTexture texture{{640, 480}, 0.3F, 0.2F};
      const auto clip = open_clip(write_clip(folder / "clip.mp4", texture, 24));
      Setup usual;
      usual.device = "cpu";
      usual.frames = clip->info().all_frames();
      usual.stages = {test::settings_of("track").set("method", "fast")};
      usual.pipeline.set("threads", "1");
      usual.queries = scattered_queries(texture.size, 1000, 40);
      Setup slower = usual;
      slower.queries.insert(slower.queries.end(), usual.queries.begin(), usual.queries.begin() + 220);

      Runner runner(built_in_operators(), machine_devices());
      BenchmarkRunner bench(runner, {});
      for (const Setup* other : {&usual, &slower}) {
        int paired = 0;
        int separate = 0;
        std::vector<double> percents;
        for (int trial = 0; trial < kTrials; ++trial) {
          const Change change =
              try_fix(bench, *clip, usual, {"", "", "", *other}, {}, {.seconds = 4}).comparison.change;
          percents.push_back(change.percent());
          paired += change.is_measurable() ? 1 : 0;
          separate +=
              compare_runs(bench.measure(*clip, usual), bench.measure(*clip, *other)).change.is_measurable()
                  ? 1
                  : 0;
        }
        print_note(other == &usual ? "itself: called different (at most 1)" : "slower: caught",
                   fmt::format("{} by Try fix, {} by compare; median change {:+.1f}%", paired, separate,
                               describe(percents).median));
      }
    });

const Benchmark kCases("experiments, the five cases on opencl: time at stake in each cause", [] {
  for (const Case& which : cases()) {
    Runner fresh(built_in_operators(), machine_devices());
    const CaseResult result = run_case(which, fresh, "opencl", {});
    const auto at_stake = [&](const Summary& summary) -> std::string {
      const auto cause = std::ranges::find(summary.findings, which.finding, &Finding::id);
      return cause == summary.findings.end() ? "none"
             : cause->at_stake_ms > 0        ? format_duration(cause->at_stake_ms)
                                             : "raised";
    };
    const Comparison& both = result.comparison;
    print_note(fmt::format("{} ({})", which.name, which.finding),
               fmt::format("{} before, {} after; a frame {} before, {} after", at_stake(both.before),
                           at_stake(both.after), format_duration(both.frame.before_ms),
                           format_duration(both.frame.after_ms)));
  }
});

// In PyTorch's layout: an operator, its launch, its kernel and the two ends of their arrow, a thousand to a
// step.
void write_large_trace(const std::string& path, std::size_t bytes) {
  std::ofstream file(path);
  file << "{\n  \"schemaVersion\": 1,\n  \"traceEvents\": [\n";
  const auto event = [&](std::string_view type, std::string_view category, std::string_view name, int thread,
                         double start, double duration, std::string_view arguments) {
    file << fmt::format(
        "  {{\n    \"ph\": \"{}\", \"cat\": \"{}\", \"name\": \"{}\", \"pid\": {}, \"tid\": {},\n    \"ts\": "
        "{:.3f}, "
        "\"dur\": {:.3f},\n    \"args\": {{\n      {}\n    }}\n  }},\n",
        type, category, name, thread == 7 ? 0 : thread, thread, 1.4e12 + start, duration, arguments);
  };
  for (int id = 1; static_cast<std::size_t>(file.tellp()) < bytes; ++id) {
    const double start = 30.0 * id;
    const std::string tie = fmt::format(R"("External id": {0}, "correlation": {0})", id);
    if (id % 1000 == 1)
      event("X", "user_annotation", fmt::format("ProfilerStep#{}", id / 1000), 4242, start, 30'000, tie);
    event(
        "X", "cpu_op", fmt::format("aten::op_{}", id % 90), 4242, start, 25,
        tie +
            R"(, "Input type": ["float", "float", "Scalar"], "Input Dims": [[32, 256, 56, 56], [256], []], "Ev Idx": 12)");
    event("X", "cuda_runtime", "cudaLaunchKernel", 4242, start + 5, 6.5, tie + R"(, "cbid": 211)");
    event(
        "X", "kernel",
        fmt::format("void at::native::vectorized_elementwise_kernel<4, at::native::Functor{}<float>, "
                    "at::detail::Array<char*, 3> >(int, at::detail::Array<char*, 3>)",
                    id % 200),
        7, start + 14, 22.25,
        tie +
            R"(, "device": 0, "context": 1, "stream": 7, "registers per thread": 32, "grid": [6272, 1, 1], "block": [128, 1, 1])");
    event("s", "ac2g", "ac2g", 4242, start + 5, 0, "");
    event("f", "ac2g", "ac2g", 7, start + 14, 0, "");
  }
  file << "  {\"ph\": \"i\", \"name\": \"Record Window End\"}\n  ]\n}\n";
}

const Benchmark kTraces("traces, a 1 GB PyTorch trace", [] {
  constexpr std::size_t kBytes = 1'000'000'000;
  const test::TempFolder folder;
  const std::string path = folder / "trace.json";
  write_large_trace(path, kBytes);
  std::array<double, 2> peaks{};
  const auto ms = race(
      {[&] { peaks[0] = test::peak_bytes({test::built_program("phaselens"), "report", path}); },
       [&] {
         peaks[1] =
             test::peak_bytes({"/usr/bin/python3", "-c",
                               "import json, os, sys; t = json.load(open(sys.argv[1])); os._exit(0)", path});
       }},
      1);
  print_row("report: read, attribute, find causes", ms[0], "Python's json.load", ms[1],
            fmt::format("{:.1f}x", ms[1] / ms[0]), "at least 10x");
  print_note("peak memory (under 500 MB)",
             fmt::format("{}; Python {}", format_bytes(peaks[0]), format_bytes(peaks[1])));
});

}  // namespace
}  // namespace phaselens::bench
