#include <gtest/gtest.h>

#include "app/operators.h"
#include "core/media/texture_clip.h"
#include "core/run/experiments/cases.h"
#include "core/run/experiments/sweep.h"
#include "core/run/experiments/trial.h"
#include "core/run/operator.h"
#include "tests/support/expect_error.h"
#include "tests/support/process.h"
#include "tests/support/running.h"

namespace phaselens {
namespace {

using test::mentions;
using Texts = std::vector<std::string>;

Summary finding(const char* id) {
  Summary summary;
  summary.findings = {{id, "", "", 1}};
  return summary;
}

Texts flags_of(const Summary& summary, const Setup& setup, const std::vector<DeviceInfo>& devices = {}) {
  Texts flags;
  for (const Fix& fix : find_fixes(summary, setup, devices, built_in_operators())) flags.push_back(fix.flags);
  return flags;
}

TEST(Fixes, AreOfferedOnlyWhereTheyWouldChangeSomething) {
  phaselens::Setup setup;
  setup.device = "opencl:0";
  EXPECT_EQ(flags_of(finding("input-bound"), setup), Texts());
  setup.pipeline.set("prefetch", "0").set("staging", "pageable");
  EXPECT_EQ(flags_of(finding("input-bound"), setup), Texts{"--prefetch 4"});
  EXPECT_EQ(flags_of(finding("pageable-copy"), setup), Texts{"--staging pinned"});
  EXPECT_EQ(flags_of(finding("allocation"), setup), Texts());
  setup.stages = {test::settings_of("filter").set("table", "host"),
                  test::settings_of("sparse").set("mask-sync", "host")};
  EXPECT_EQ(flags_of(finding("allocation"), setup), Texts{"--table device"});
  EXPECT_EQ(flags_of(finding("sync-stall"), setup), (Texts{"--mask-sync device", "--in-flight 2"}));
  EXPECT_EQ(flags_of(finding("host-bound"), setup), Texts{"--in-flight 2"});
  phaselens::Setup on_cpu = setup;
  on_cpu.device = "cpu";
  EXPECT_EQ(flags_of(finding("host-bound"), on_cpu), Texts());
  EXPECT_EQ(flags_of(finding("kernel-bound"), setup,
                     {{"cpu", ""},
                      {"opencl:0", ""},
                      {"opencl:1", ""},
                      {"cuda:0", "", true},
                      {"cuda:1", "", true, false}}),
            (Texts{"--device cpu", "--device cuda:0"}));
}

TEST(Trials, NoticeResultsThatDiffer) {
  Track track({0, 1});
  track.set(0, {5, 5, 1, 1});
  const Outputs before{{track}, {{1, 2, 3}}};
  EXPECT_EQ(check_agreement(before, before).description, "The results are identical.");
  EXPECT_TRUE(check_agreement(before, {{track}, {{1, 2, 3.01F}}}).holds);
  EXPECT_FALSE(check_agreement(before, {{track}, {{1, 2, 4}}}).holds);
  track.set(0, {7, 5, 1, 1});
  EXPECT_FALSE(check_agreement(before, {{track}, before.stages}).holds);
}

TEST(Trials, CallTheCpuFasterOnlyWhenItWasMeasuredSo) {
  Trial trial;
  trial.comparison.before.device.id = "cuda:0";
  trial.comparison.after.device.id = "cpu";
  trial.comparison.change = {0.5, Change::Bounds{0.4, 0.6, 0.99}};
  EXPECT_EQ(trial.cpu_faster({}).value().id, "cpu-faster");
  trial.comparison.change.bounds->high = 1.1;
  EXPECT_FALSE(trial.cpu_faster({}));
  trial.comparison.change.bounds->high = 0.6;
  trial.agreement.holds = false;
  EXPECT_FALSE(trial.cpu_faster({}));
}

TEST(Trials, RunBothWaysFromTheCommandLine) {
  const test::TempFolder folder;
  const test::Finished done =
      test::run_phaselens({"preprocess", write_clip(folder / "a.mp4", {{320, 256}}, 8), "--device", "cpu",
                           "--fusion", "steps", "--try-fixes", "--summary", folder / "s.json"});
  EXPECT_TRUE(mentions(done.out, {"Tried    Fuse the preprocessing (--fusion fused)", "99% interval",
                                  "The results agree", "pairs of runs"}))
      << done.err;
  EXPECT_TRUE(mentions(test::read_file(folder / "s.json"),
                       {R"("flags": "--fusion fused")", R"("results_agree": true)"}));
}

TEST(Sweeps, MarkTheCrossingAndWhenStartUpIsRepaid) {
  const Plot plot = plot_sweep({"points", "points", {10, 1000}}, {{{"cpu", {{10, 1}, {1000, 100}}}, 0},
                                                                  {{"cuda:0", {{10, 10}, {1000, 10}}}, 900}});
  EXPECT_NEAR(plot.marks.at(0).at.x, 100, 1e-6);
  EXPECT_TRUE(mentions(plot.conclusions.at(0), {"cuda:0 overtakes cpu at about 100"}));
  EXPECT_TRUE(mentions(plot.conclusions.at(1), {"after 10 frames"}));
}

TEST(Sweeps, MeasureEachAxisOnEachDevice) {
  const test::TempFolder folder;
  const std::string video = write_clip(folder / "a.mp4", {{64, 48}}, 4);
  const auto sweep = [&](Texts command, const char* axis) {
    command.insert(command.end(), {video, "--sweep", axis});
    const test::Finished done = test::run_phaselens(command);
    return done.out + done.err;
  };
  EXPECT_TRUE(mentions(sweep({"track", "--grid", "1", "--method", "fast"}, "points=1,9"),
                       {"  cpu\n", "  opencl:0\n", "At 9,"}));
  EXPECT_TRUE(mentions(sweep({"filter", "--device", "cpu"}, "resolution=32,64"), {"picture height", "64"}));
  EXPECT_TRUE(mentions(sweep({"filter", "--device", "cpu"}, "sigma-space=1,2"), {"sigma-space", "ms"}));
  EXPECT_TRUE(mentions(sweep({"sparse", "--device", "cpu"}, "sparsity=0,90"), {"sparsity, %", "90"}));
  EXPECT_TRUE(mentions(sweep({"filter"}, "points"), {"cannot be swept", "sigma-space"}));
}

// Which side is quicker is for the benchmark. These facts hold however busy the machine is.
TEST(Cases, ReallyRunTheSlowWayAndTheCuredWay) {
  const auto count = [](const SavedRun& run, const auto& matches) {
    return std::ranges::count_if(run.profile.spans,
                                 [&](const Span& span) { return span.step > 0 && matches(span); });
  };
  const auto is_setup = [](const Span& span) { return span.phase == Phase::setup; };
  const auto is_wait = [](const Span& span) { return span.phase == Phase::sync; };
  const auto decodes_in_series = [](const Span& span) {
    return span.name == Label("decode") && span.lane_kind == LaneKind::driver;
  };
  const auto compiles = [](const Span& span) { return span.action == Action::compile; };
  for (const Case& which : cases()) {
    SCOPED_TRACE(which.name);
    Runner fresh(built_in_operators(), machine_devices());
    const CaseResult result = run_case(which, fresh, "opencl", {});
    const SavedRun& before = result.runs.front();
    const SavedRun& after = result.runs.back();
    EXPECT_EQ(result.plot.bars.size(), result.runs.size());
    EXPECT_EQ(result.comparison.before.frames, result.comparison.after.frames);
    const std::map<std::string_view, std::pair<bool, bool>> facts{
        {"cold-start",
         {count(before, compiles) == 2, count(result.runs[1], compiles) + count(after, compiles) == 0}},
        {"timer", {count(before, is_wait) > 0, count(after, is_wait) > 2 * count(before, is_wait)}},
        {"input", {count(before, decodes_in_series) > 0, count(after, decodes_in_series) == 0}},
        {"allocation", {count(before, is_setup) >= 31, count(after, is_setup) == 0}},
        {"round-trip", {count(before, is_wait) >= 590, count(after, is_wait) < 200}}};
    EXPECT_EQ(facts.at(which.name), std::pair(true, true));
  }
}

}  // namespace
}  // namespace phaselens
