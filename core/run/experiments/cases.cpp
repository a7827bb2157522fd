#include "core/run/experiments/cases.h"

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/formats/points_csv.h"
#include "core/formats/scratch_folder.h"
#include "core/media/texture_clip.h"
#include "core/run/experiments/benchmark_runner.h"
#include "core/run/experiments/cold_run.h"

namespace phaselens {
namespace {

constexpr std::array kCases{
    Case{"cold-start", "The GPU loses to the CPU",
         "The first call compiles, and so does each new number of points.", "cold-start"},
    Case{"timer", "The timer and the frame rate disagree",
         "The stopwatch covers the launch, and not the work.", "misleading-timer"},
    Case{"input", "The model is quick, the clip is not", "Decoding and resizing run one after the other.",
         "input-bound"},
    Case{"allocation", "A filter is slower on the GPU",
         "Its table is built on the host and copied, on every call.", "allocation"},
    Case{"round-trip", "The mask costs more than it saves", "Ten tiny reductions each wait for the host.",
         "sync-stall"},
};

std::string device_for_case(const DeviceCatalog& catalog, const std::string& name) {
  const std::vector<DeviceInfo> devices = catalog.list();
  const DeviceInfo chosen = choose_device(name, devices);
  const auto queued =
      std::ranges::find_if(devices, [](const DeviceInfo& d) { return d.available && d.has_queues(); });
  return name == "auto" && !chosen.is_gpu && queued != devices.end() ? queued->id : chosen.id;
}

class CaseRunner {
 public:
  CaseRunner(Runner& runner, std::string device, const Progress& progress)
      : bench_(runner, progress.stop), progress_(progress) {
    setup_.device = std::move(device);
  }

  std::vector<SavedRun> run(std::string_view name) {
    if (name == "cold-start") return cold_start();
    if (name == "timer") {
      make_clip({640, 360}, 30);
      setup_.queries = scattered_queries(clip_->info().size, 256, 60);
      add_stage("track").set("method", "fast");
      return before_and_after("stopwatch on the launches", "waiting for each kernel",
                              [](Setup& setup) { setup.pipeline.set("launch", "blocking"); });
    }
    if (name == "input") {
      make_clip({1280, 720}, 40);
      setup_.pipeline.set("prefetch", "0").set("threads", "1");
      add_stage("preprocess").set("fusion", "steps");
      return before_and_after("in series, step by step", "decoded ahead, fused", [](Setup& setup) {
        setup.pipeline.set("prefetch", "4").set("threads", "0");
        setup.stages[0].set("fusion", "fused");
      });
    }
    if (name == "allocation") {
      make_clip({224, 224}, 32);
      add_stage("filter")
          .set("method", "lattice")
          .set("sigma-space", "100")
          .set("sigma-color", "15")
          .set("table", "host");
      return before_and_after("table from the host", "table on the device",
                              [](Setup& setup) { setup.stages[0].set("table", "device"); });
    }
    make_clip({432, 208}, 60);
    add_stage("sparse")
        .set("mask", "brush")
        .set("strokes", "216,104,12")
        .set("width", "1")
        .set("depth", "1")
        .set("pyramid", "on")
        .set("mask-sync", "host");
    return before_and_after("a round trip for each size", "one launch",
                            [](Setup& setup) { setup.stages[0].set("mask-sync", "device"); });
  }

 private:
  void make_clip(Size size, int frames) {
    progress_.report(0);
    clip_ = open_clip(write_clip(folder_ / "clip.mp4", {size, 0.3F, -0.2F}, frames));
    setup_.frames = {0, frames};
  }

  Settings& add_stage(std::string_view id) {
    return setup_.stages.emplace_back(bench_.registry().get(id).spec);
  }

  // Both ways are warmed, and the middle one of three turns is kept.
  std::vector<SavedRun> before_and_after(const char* slow_way, const char* cured_way, void (*cure)(Setup&)) {
    constexpr int kTurns = 3;
    std::array setups{setup_, setup_};
    cure(setups[1]);
    std::array<std::vector<Profile>, 2> profiles;
    for (const Setup& setup : setups) bench_.measure(*clip_, setup.shortened(2));
    for (int turn = 0; turn < 2 * kTurns; ++turn) {
      progress_.report((turn + 1.0) / (2 * kTurns + 1));
      profiles[turn % 2].push_back(bench_.measure(*clip_, setups[turn % 2]));
    }
    for (std::vector<Profile>& turns : profiles) std::ranges::sort(turns, {}, mean_frame_ms);
    return {{slow_way, false, profiles[0][kTurns / 2]}, {cured_way, false, profiles[1][kTurns / 2]}};
  }

  // The points come in three lots, so their number changes twice.
  std::vector<SavedRun> cold_start() {
    make_clip({256, 256}, 300);
    add_stage("track").set("method", "fast");
    setup_.queries = scattered_queries(clip_->info().size, 24, 100);
    for (std::size_t i = 0; i < setup_.queries.size(); ++i)
      setup_.queries[i].at.frame = static_cast<int>(i / 8);
    OutputFile queries(folder_ / "queries.csv");
    write_queries_csv(queries, setup_.queries);
    queries.commit();

    std::vector<SavedRun> runs;
    const auto add_cold = [&](const char* title, const char* compile) {
      progress_.report(0.1 + 0.4 * static_cast<double>(runs.size()));
      runs.push_back({title, false,
                      run_cold({"track", clip_->info().path, "--queries", folder_ / "queries.csv", "--method",
                                "fast", "--compile", compile, "--device", setup_.device},
                               progress_.stop)});
    };
    if (setup_.device.starts_with("opencl")) add_cold("cold, compiled for each count", "per-count");
    add_cold(runs.empty() ? "cold" : "cold, compiled once", "once");
    bench_.measure(*clip_, setup_.shortened(4));
    runs.push_back({"warm", false, bench_.measure(*clip_, setup_)});
    return runs;
  }

  ScratchFolder folder_;
  BenchmarkRunner bench_;
  const Progress& progress_;
  Setup setup_;
  std::shared_ptr<const Clip> clip_;
};

std::string about_cause(const char* when, const Summary& summary, std::string_view cause) {
  const auto finding = std::ranges::find(summary.findings, cause, &Finding::id);
  return fmt::format(
      "{}: {}", when,
      finding != summary.findings.end() ? finding->message : fmt::format("no {} finding.", cause));
}

}  // namespace

std::span<const Case> cases() { return kCases; }

CaseResult run_case(const Case& which, Runner& runner, const std::string& device, const Progress& progress) {
  std::vector<SavedRun> runs =
      CaseRunner(runner, device_for_case(runner.catalog(), device), progress).run(which.name);
  const Basis basis = which.name == "cold-start" ? Basis::whole_run : Basis::warm_frames;
  Comparison comparison = compare_runs(runs.front().profile, runs.back().profile, basis);
  Plot plot = comparison.plot(runs.front().title, runs.back().title);
  for (std::size_t i = 1; i + 1 < runs.size(); ++i)
    plot.bars.insert(
        plot.bars.end() - 1,
        compare_runs(runs.front().profile, runs[i].profile, basis).plot("", runs[i].title).bars[1]);
  plot.title = fmt::format("{}: wall share of a frame on {}{}", which.title, comparison.after.device.id,
                           basis == Basis::whole_run ? ", start-up included" : "");
  plot.conclusions.push_back(about_cause("Before", comparison.before, which.finding));
  plot.conclusions.push_back(about_cause("After", comparison.after, which.finding));
  if (which.name == "timer" && comparison.after.device.has_queues()) {
    plot.conclusions.push_back(
        fmt::format("The same stopwatch now reads {}. The cure makes the number true, not the work faster.",
                    format_duration(comparison.after.clocks.launch_only_ms)));
  }
  return {std::move(runs), std::move(comparison), std::move(plot)};
}

}  // namespace phaselens
