#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "core/formats/recording/recording.h"
#include "core/profile/comparison.h"
#include "core/profile/step_finder.h"
#include "tests/support/expect_error.h"
#include "tests/support/process.h"

namespace phaselens {
namespace {

Profile profile_of(const std::string& name) {
  return open_recording(test::real_data(name)).runs.at(0).profile;
}
Summary summary_of(const std::string& name) { return Analysis(profile_of(name)).summary(); }

TEST(RealTraces, GiveTheirCountsSumsAndVerdicts) {
  SKIP_WITHOUT_REAL_DATA();
  const auto all = nlohmann::json::parse(test::read_file(test::real_data("traces/expected.json")));
  for (const auto& [name, expected] : all.items()) {
    SCOPED_TRACE(name);
    const Summary summary = summary_of("traces/" + name);
    const auto expect_close = [](double ms, double microseconds) {
      EXPECT_NEAR(1000 * ms, microseconds, microseconds / 1000);
    };
    int copies = 0;
    double copy_microseconds = 0;
    for (const auto& kind : expected["memcpy"]) {
      copies += kind["count"].get<int>();
      copy_microseconds += kind["sum_us"].get<double>();
    }
    EXPECT_EQ(summary.totals.kernel_count, expected["kernels"]["count"]);
    EXPECT_EQ(summary.totals.copy_count, copies);
    // AlexNet runs twice, unmarked.
    EXPECT_EQ(summary.frames,
              name.starts_with("alexnet") ? 2 : std::max(1, expected["profiler_steps"].get<int>()));
    expect_close(summary.totals.kernel_ms, expected["kernels"]["sum_us"]);
    expect_close(summary.totals.copy_ms, copy_microseconds);
    expect_close(summary.totals.device_busy_ms, expected["gpu_busy_us"]);
    EXPECT_EQ(std::ranges::count(expected["verdict_any_of"].get<std::vector<std::string>>(),
                                 summary.findings.at(0).id),
              1)
        << summary.findings[0].id;
    if (name.starts_with("nsys")) {
      for (const Finding& finding : summary.findings) EXPECT_EQ(finding.fix.find("pin"), std::string::npos);
    }
  }
}

TEST(RealTraces, WorkersPutTheGainOnInputTime) {
  SKIP_WITHOUT_REAL_DATA();
  const Comparison workers = compare_runs(profile_of("traces/resnet50_v100_workers0.json.gz"),
                                          profile_of("traces/resnet50_v100_workers4.json.gz"));
  EXPECT_EQ(workers.most_changed, Phase::decode);
  EXPECT_TRUE(test::mentions(workers.conclusion(), {"input time"}));
}

TEST(RealTraces, PredictWhatTheirCuredTwinsMeasure) {
  SKIP_WITHOUT_REAL_DATA();
  for (const auto& [before, after] :
       {std::pair("cases/trace/eager_rtx5080.json.gz", "cases/trace/graph_rtx5080.json.gz"),
        std::pair("traces/resnet50_v100_workers0.json.gz", "traces/resnet50_v100_workers4.json.gz")}) {
    const double ratio =
        summary_of(before).findings.at(0).best_case_ms / summary_of(after).steady.frame_ms.median;
    EXPECT_GE(ratio, 0.8) << before;
    EXPECT_LE(ratio, 1.05) << before;
  }
}

TEST(RealTraces, GiveTheSameStepsAndCauseWithoutTheirMarks) {
  SKIP_WITHOUT_REAL_DATA();
  for (const char* name : {"traces/resnet50_v100_workers0.json.gz", "traces/resnet50_v100_workers4.json.gz",
                           "traces/resnet_ddp_mi300.json.gz", "traces/timesformer_h100.json.gz",
                           "traces/vit_h100.json.gz", "cases/trace/eager_rtx5080.json.gz",
                           "cases/trace/graph_rtx5080.json.gz", "cases/trace/jax_changing_shapes.json.gz",
                           "cases/trace/no_data_loader.json.gz", "cases/trace/python_line.json.gz"}) {
    // Marks are not among the spans.
    Profile profile = profile_of(name);
    const Summary marked = Analysis(profile).summary();
    assign_steps(profile, {});
    const Summary found = Analysis(profile).summary();
    const std::size_t cause = marked.totals.kernel_count > 0 ? 0 : 1;
    EXPECT_EQ(found.frames, marked.frames) << name;
    EXPECT_EQ(found.findings.at(cause).id, marked.findings.at(cause).id) << name;
  }
}

TEST(RealTraces, NsightsKernelsKeepTheirWholeNames) {
  SKIP_WITHOUT_REAL_DATA();
  const Summary summary = summary_of("traces/nsys_video_2xh100.sqlite.gz");
  EXPECT_GT(std::ranges::count_if(summary.kernels,
                                  [](const KernelTotal& kernel) {
                                    return kernel.name.text().starts_with(
                                        "void at::native::vectorized_elementwise");
                                  }),
            10);
}

}  // namespace
}  // namespace phaselens
