#include <fmt/core.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "core/formats/recording/recording.h"
#include "core/formats/sqlite.h"
#include "core/formats/traces/own_trace.h"
#include "core/profile/summary.h"
#include "tests/support/expect_error.h"
#include "tests/support/process.h"

namespace phaselens {
namespace {

Profile profile_of(const std::string& path) { return open_recording(path).runs.at(0).profile; }

class Traces : public testing::Test {
 protected:
  // Times are in milliseconds.
  void add(std::string_view category, std::string_view name, double start, double duration,
           std::string_view arguments = "") {
    const bool is_device = category == "kernel" || category.starts_with("gpu_");
    events_ += fmt::format(
        R"({}{{"ph":"X","cat":"{}","name":"{}","pid":{},"tid":"{}","ts":{:.3f},"dur":{},"args":{{{}}}}})",
        events_.empty() ? "" : ",\n", category, name, is_device ? 0 : 9, is_device ? "stream 7" : "9",
        1e9 + 1000 * start, 1000 * duration, arguments);
  }

  void launch(double at, std::string_view kernel, double start, double duration) {
    const std::string id = fmt::format(R"("correlation":"id-{}")", at);
    add("cuda_runtime", "cudaLaunchKernel", at, 0.01, id);
    add("kernel", kernel, start, duration, id);
  }

  std::string text() const { return R"({"schemaVersion":1,"traceEvents":[)" + events_ + "]}"; }
  Profile profile() const { return profile_of(folder_.write("trace.json", text())); }

  const test::TempFolder folder_;
  std::string events_;
};

TEST_F(Traces, AStepOwnsWhatItLaunchedAndTwinsDoNotCount) {
  add("user_annotation", "ProfilerStep#4", 0, 10);
  add("user_annotation", "ProfilerStep#5", 10, 10);
  add("gpu_user_annotation", "ProfilerStep#4", 8, 6);
  add("cuda_sync", "Stream Sync", 8, 6);
  launch(7, "late\tone \\u00e9", 8, 6);
  add("kernel", "unlaunched", 15, 1);
  add("kernel", "after the steps", 30, 1);
  const Analysis analysis(profile());
  ASSERT_EQ(analysis.timings().size(), 2U);
  EXPECT_EQ(analysis.timings()[0].step.wall(), 14'000'000);
  EXPECT_EQ(analysis.timings()[0].busy[Phase::kernel], 6'000'000);
  EXPECT_EQ(analysis.timings()[1].busy[Phase::kernel], 1'000'000);
  EXPECT_EQ(analysis.summary().totals.kernel_count, 3);
  EXPECT_EQ(analysis.summary().kernels.at(0).name.text(), "late one é");
}

TEST_F(Traces, ACopyThatOutlastsItsWorkIsAWaitAndNamesItsLine) {
  add("python_function", "train.py(12): log", 0, 130);
  add("cpu_op", "aten::item", 1, 128);
  add("cuda_runtime", "cudaMemcpyAsync", 2, 126, R"("correlation":5)");
  add("gpu_memcpy", "Memcpy DtoH (Device -> Pinned)", 127, 0.003, R"("correlation":5,"bytes":4)");
  const Summary summary = Analysis(profile()).summary();
  EXPECT_NEAR(summary.steady.busy_ms[Phase::sync], 125.997, 1e-6);
  EXPECT_TRUE(test::mentions(summary.findings.at(0).message, {"aten::item at train.py(12): log"}));
  EXPECT_TRUE(test::mentions(summary.findings[0].fix, {".item()"}));
}

TEST_F(Traces, RepeatedRangesAreStepsAndDecodingIsInputUnlessItLaunches) {
  for (int step = 0; step < 3; ++step) {
    add("user_annotation", fmt::format("iteration {}", step), 10 * step, 10);
    add("python_function", "data.py(3): decode_clip", 10 * step, 4);
    add("cpu_op", "aten::stack", 10 * step + 1, 2);
    add("python_function", "model.py(8): decode", 10 * step + 4, 6);
    launch(10 * step + 5, "gemm", 10 * step + 6, 2);
  }
  const Summary summary = Analysis(profile()).summary();
  EXPECT_EQ(summary.frames, 3);
  EXPECT_NEAR(summary.steady.phases_ms[Phase::decode], 4, 1e-6);
  EXPECT_NEAR(summary.steady.phases_ms[Phase::host], 4, 1e-6);
}

TEST_F(Traces, ASlowLaunchIsStartUpOnAnIdleDeviceAndAWaitOnABusyOne) {
  add("cuda_runtime", "cudaLaunchKernel", 0, 50, R"("correlation":1)");
  add("kernel", "gemm", 50, 30, R"("correlation":1)");
  add("cuda_runtime", "cudaLaunchKernel", 51, 20, R"("correlation":2)");
  const Summary summary = Analysis(profile()).summary();
  EXPECT_NEAR(summary.phases_ms[Phase::setup], 50, 1e-6);
  EXPECT_NEAR(summary.steady.busy_ms[Phase::sync], 20, 1e-6);
  EXPECT_EQ(summary.findings.at(0).id, "cold-start");
}

TEST_F(Traces, AFirstCallThatMakesTheContextIsSetUpWhateverItsName) {
  for (const char* call : {"cudaDeviceSynchronize", "cudaMemcpyToSymbol", "cudaEventRecord"}) {
    events_.clear();
    add("cuda_runtime", call, 0, 77, R"("correlation":1)");
    add("gpu_memcpy", "Memcpy HtoD", 76.5, 0.25, R"("correlation":1)");
    launch(77, "gemm", 77, 3);
    const Summary summary = Analysis(profile()).summary();
    EXPECT_NEAR(summary.phases_ms[Phase::setup], 76.75, 1e-6) << call;
    EXPECT_EQ(summary.phases_ms[Phase::sync], 0) << call;
  }
}

TEST_F(Traces, EventsWithNoTimeAreLeftOutAndCounted) {
  launch(0, "gemm", 1, 3);
  for (const char* times :
       {R"("ts":0,"dur":0)", R"("ts":0,"dur":5)", R"("dur":5)", R"("ts":1e9)", R"("ts":null,"dur":5)"})
    events_ += fmt::format(R"(,{{"ph":"X","cat":"kernel","name":"lost","pid":0,"tid":7,{}}})", times);
  const Summary summary = Analysis(profile()).summary();
  EXPECT_NEAR(summary.wall_ms, 4, 1e-6);
  EXPECT_EQ(summary.totals.kernel_count, 1);
  EXPECT_TRUE(test::mentions(summary.caveats.at(0), {"5 events with no valid time"}));
}

TEST_F(Traces, QuotesLeftBareInANameStayInIt) {
  const std::vector<std::string> names{R"(Thing("one", "two"))", R"(split(","))", R"("all")",
                                       R"(d["k"], e["l"])"};
  for (std::size_t i = 0; i < names.size(); ++i) add("cpu_op", names[i], 10.0 * i, 9.0 - i);
  const Summary summary = Analysis(profile()).summary();
  ASSERT_EQ(summary.host.size(), names.size());
  for (std::size_t i = 0; i < names.size(); ++i) EXPECT_EQ(summary.host[i].name.text(), names[i]);
}

TEST_F(Traces, EachPartOfPreparingInputGetsItsFigureButNoOperatorIsTakenForOne) {
  add("user_annotation", "ProfilerStep#0", 0, 100);
  add("python_function", "preprocess.py(1): <module>", 0, 100);
  add("python_function", "<built-in method read of cv2.VideoCapture object at 0x7f00>", 0, 20);
  add("python_function", "<built-in function resize>", 20, 50);
  add("cpu_op", "aten::resize_", 70, 10);
  const Summary summary = Analysis(profile()).summary();
  EXPECT_NEAR(summary.phases_ms[Phase::decode], 70, 1e-6);
  EXPECT_TRUE(test::mentions(summary.findings.at(1).message,
                             {R"x("<built-in function resize> at preprocess.py(1): <module>" (50.0 ms))x",
                              R"x("<built-in method read of cv2.VideoCapture object>" (20.0 ms))x"}));
}

TEST_F(Traces, OurOwnExportReadsBackTheSame) {
  add("user_annotation", "ProfilerStep#0", 0, 10);
  launch(1, "a \\\"quoted\\\" <kernel>", 2, 3);
  const Profile before = profile();
  OutputFile file(folder_ / "own.json");
  write_chrome_trace(file, before);
  file.commit();
  EXPECT_TRUE(nlohmann::json::accept(test::read_file(folder_ / "own.json")));
  Profile after = profile_of(folder_ / "own.json");
  for (Span& span : after.spans) {
    span.start += before.steps[0].start;
    span.end += before.steps[0].start;
  }
  EXPECT_EQ(after.spans, before.spans);
  EXPECT_EQ(after.caveats, before.caveats);
  EXPECT_EQ(after.steps.at(0).wall(), before.steps[0].wall());
}

TEST_F(Traces, ACutAnywhereGivesTheWholeEventsBeforeItAndAWarning) {
  for (int i = 0; i < 3; ++i) add("kernel", "k", i, 1, R"("grid":[1,{"a":"]\\"}])");
  const std::string whole = text();
  for (std::size_t size = whole.find(",\n") + 2; size < whole.size(); ++size) {
    const Recording cut = open_recording(folder_.write("cut.json", whole.substr(0, size)));
    const auto kernels = Analysis(cut.runs.at(0).profile).summary().totals.kernel_count;
    EXPECT_GE(kernels, std::ranges::count(whole.substr(0, size), '\n')) << size;
    EXPECT_TRUE(test::mentions(cut.warnings.at(0), {"cut.json", "cut off"}));
  }
}

TEST_F(Traces, LongAndPackedOnesAreReadByContent) {
  for (int i = 0; i < 20'000; ++i) launch(i, "k", i + 0.5, 0.25);
  add("cpu_op", std::string(3 << 20, 'x'), 0, 1);
  folder_.write("trace", "\xEF\xBB\xBF" + text());
  ASSERT_EQ(test::run({"/bin/gzip", "-1", folder_ / "trace"}).status, 0);
  EXPECT_EQ(Analysis(profile_of(folder_ / "trace.gz")).summary().totals.kernel_count, 20'000);
  const std::string packed = test::read_file(folder_ / "trace.gz");
  EXPECT_EQ(open_recording(folder_.write("half", packed.substr(0, packed.size() / 2))).warnings.size(), 1U);
  std::stop_source stop;
  EXPECT_THROW(open_recording(folder_ / "trace.gz", {stop.get_token(), [&](double) { stop.request_stop(); }}),
               Cancelled);
}

TEST_F(Traces, WhatIsNoTraceIsRefusedWithTheReason) {
  const auto refuses = [&](const std::string& name, const std::string& bytes, std::string_view reason) {
    EXPECT_TRUE(test::fails_with([&] { open_recording(folder_.write(name, bytes)); }, {name, reason}));
  };
  refuses("package.json", R"({"name": "x", "list": [1, 2]})", "no profiler's events");
  refuses("numbers.json", "[1, 2, 3]", "no profiler's events");
  refuses("broken.json", R"({"traceEvents": [{"ph" 1}]})", "not valid JSON");
  refuses("deep.json", std::string(100'000, '['), "200 levels");
  refuses("notes.txt", "hello", "neither a recording nor a trace");
  refuses("report.nsys-rep", "NVIDIA Tegra Profiler Report", "nsys export --type sqlite");
  Database(folder_.write("other.sqlite", ""), "", Database::Use::writing).execute("CREATE TABLE t (x)");
  EXPECT_TRUE(
      test::fails_with([&] { open_recording(folder_ / "other.sqlite"); }, {"other.sqlite", "Nsight"}));
  test::run({"/bin/sh", "-c", R"((echo '['; head -c 140000000 /dev/zero | tr '\0' ' ') | gzip -1 > "$0")",
             folder_ / "bomb.gz"});
  EXPECT_TRUE(test::fails_with([&] { open_recording(folder_ / "bomb.gz"); }, {"bomb.gz", "limit"}));
}

}  // namespace
}  // namespace phaselens
