#include <fmt/core.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "core/formats/recording/recording.h"
#include "core/formats/sqlite.h"
#include "core/profile/summary.h"
#include "tests/support/expect_error.h"
#include "tests/support/files.h"

namespace phaselens {
namespace {

using test::mentions;

class TraceSources : public testing::Test {
 protected:
  // Times are in milliseconds.
  void add(int process, int thread, std::string_view name, double start, double duration,
           std::string_view arguments = "", std::string_view category = "") {
    events_ += fmt::format(
        R"({{"ph":"X","cat":"{}","pid":{},"tid":{},"name":"{}","ts":{},"dur":{},"args":{{{}}}}},)", category,
        process, thread, name, 1000 * start, 1000 * duration, arguments);
  }

  void name_lane(std::string_view what, int process, int thread, std::string_view name) {
    events_ += fmt::format(R"({{"ph":"M","pid":{},"tid":{},"name":"{}_name","args":{{"name":"{}"}}}},)",
                           process, thread, what, name);
  }

  std::string text() const { return R"({"traceEvents":[)" + events_ + "{}]}"; }
  static Summary summary_of(const std::string& path) {
    return Analysis(open_recording(path).runs.at(0).profile).summary();
  }
  Summary summary() const { return summary_of(folder_.write("trace.json", text())); }

  std::string database(const std::string& name, const std::string& sql) const {
    const std::string path = folder_.write(name, "");
    Database(path, "", Database::Use::writing).execute(sql);
    return path;
  }

  const test::TempFolder folder_;
  std::string events_;
};

TEST_F(TraceSources, XlasStreamsAreDeviceWorkAndItsOtherLinesAreNot) {
  for (int step = 0; step < 3; ++step) {
    const std::string id = fmt::format(R"("correlation_id":"{}")", step + 1);
    add(701, 1, "train", 10 * step, 10, fmt::format(R"("step_num":"{}")", step));
    add(701, 1, "PjitFunction(f)", 10 * step, 1);
    add(701, 1, step == 0 ? "cuLaunchKernel" : "loop_fusion", 10 * step + 0.5, 0.01, id);
    add(701, 1, "$api.py:1 block_until_ready", 10 * step + 1, 9);
    add(1, 13, "loop_fusion", 10 * step + 1, 6, id + R"(,"hlo_op":"fusion")");
    add(1, 14, "MemcpyD2H", 10 * step + 7, 2,
        R"("memcpy_details":"kind_src:device kind_dst:pageable size:4096")");
    add(1, 90, "jit_f(1)", 10 * step + 1, 6);
    add(1, 91, "0", 10 * step + 1, 8, R"("step_num":"0")");
  }
  name_lane("process", 1, 0, "/device:GPU:0");
  name_lane("process", 701, 0, "/host:CPU");
  name_lane("thread", 1, 13, "Stream #13(Compute)");
  name_lane("thread", 1, 14, "Stream #14(MemcpyD2H)");
  name_lane("thread", 1, 90, "XLA Modules");
  name_lane("thread", 1, 91, "Steps");
  const Summary found = summary();
  EXPECT_EQ(found.frames, 3);
  EXPECT_EQ(found.totals.kernel_count, 3);
  EXPECT_NEAR(found.totals.copy_ms, 6, 1e-6);
  EXPECT_NEAR(found.clocks.launch_only_ms, 0.01, 1e-6);
  EXPECT_NEAR(found.steady.phases_ms[Phase::sync], 1, 1e-6);
  EXPECT_TRUE(mentions(found.findings.at(0).fix, {"jnp.bfloat16"}));
  EXPECT_EQ(std::ranges::count(found.findings, "pageable-copy", &Finding::id), 1);
}

TEST_F(TraceSources, JaxCompilingForEachNewShapeIsRecompilingAtTheUsersLine) {
  name_lane("process", 701, 0, "/host:CPU");
  add(701, 1, "$infer.py:9 main", 0, 600);
  for (int step = 0; step < 6; ++step) {
    add(701, 1, "PjitFunction(track)", 100 * step, 91);
    add(701, 1, "$pjit.py:250 cache_miss", 100 * step, 90);
    add(701, 1, "$infer.py:3 track", 100 * step + 1, 9);
    add(701, 1, "backend_compile_and_load", 100 * step + 10, 70);
    add(701, 2, "fusion", 100 * step + 91, 9, R"("hlo_op":"fusion")");
  }
  const Summary found = summary();
  EXPECT_EQ(found.frames, 6);
  EXPECT_EQ(found.findings.at(1).id, "recompile");
  EXPECT_TRUE(
      mentions(found.findings[1].message, {"450 ms, in 5 steps", "PjitFunction(track) at infer.py:9 main"}));
}

TEST_F(TraceSources, TensorFlowsTimelineCountsEachKernelOnce) {
  int process = 0;
  for (const char* name : {"/job:localhost/replica:0/task:0/device:GPU:0", "/device:GPU:0/stream:all",
                           "/device:GPU:0/stream:12"}) {
    name_lane("process", ++process, 0, std::string(name) + " Compute");
    add(process, 0, "MatMul", 1, 3, "", "Op");
  }
  EXPECT_EQ(summary().totals.kernel_count, 1);
  EXPECT_EQ(summary().host.at(0).name.text(), "MatMul");
}

TEST_F(TraceSources, KinetosIntelBackEndHasLaunchesWaitsAndCopies) {
  add(9, 9, "urEnqueueUSMMemcpy", 0, 0.01, R"("correlation":1)", "xpu_runtime");
  add(0, 0, "Memcpy M2D", 0.1, 0.9, R"("correlation":1,"bytes":1000000)", "gpu_memcpy");
  add(9, 9, "urEnqueueKernelLaunch", 0.5, 0.25, R"("correlation":2)", "xpu_runtime");
  add(0, 0, "gemm", 1, 2, R"("correlation":2)", "kernel");
  add(9, 9, "urEventWait", 1, 3, R"("correlation":3)", "xpu_runtime");
  const Summary found = summary();
  EXPECT_NEAR(found.clocks.launch_only_ms, 0.25, 1e-6);
  EXPECT_NEAR(found.steady.busy_ms[Phase::sync], 3, 1e-6);
  EXPECT_TRUE(mentions(std::ranges::find(found.findings, "transfer-bound", &Finding::id)->message, {"1 MB"}));
}

TEST_F(TraceSources, BeginsAndEndsPairUpOnEachThreadAndTheRestAreCounted) {
  const Summary found = summary_of(folder_.write("any.json", R"([
    {"ph":"E","pid":1,"tid":1,"ts":500},
    {"ph":"B","pid":1,"tid":1,"ts":1000,"name":"outer"}, {"ph":"B","pid":1,"tid":2,"ts":1500,"name":"endless"},
    {"ph":"B","pid":1,"tid":1,"ts":2000,"name":"inner"}, {"ph":"E","pid":1,"tid":1,"ts":9000},
    {"ph":"E","pid":1,"tid":1,"ts":11000}])"));
  ASSERT_EQ(found.host.size(), 2U);
  EXPECT_EQ(found.host[0].name.text(), "inner");
  EXPECT_DOUBLE_EQ(found.host[1].total_ms, 10);
  EXPECT_DOUBLE_EQ(found.host[1].self_ms, 3);
  EXPECT_TRUE(mentions(found.caveats.at(0), {"2 events with only"}));
}

TEST_F(TraceSources, ViztracersLoopIsFoundAfterItsImports) {
  add(1, 1, "_find_and_load (<frozen importlib._bootstrap>:1165)", 0, 900, "", "fee");
  for (int step = 0; step < 8; ++step) {
    add(1, 1, "load_frame (/home/a/run.py:2)", 900 + 10 * step, 7, "", "fee");
    add(1, 1, "infer (/home/a/run.py:6)", 907 + 10 * step, 3, "", "fee");
  }
  const Summary found = summary();
  EXPECT_EQ(found.frames, 8);
  EXPECT_NEAR(found.steady.phases_ms[Phase::decode], 7, 1e-6);
  EXPECT_FALSE(mentions(found.findings.at(0).fix, {"ProfilerActivity"}));
}

TEST_F(TraceSources, PySpysFunctionsGetTheirLinesAndAreCalledSampled) {
  add(1, 1, "infer", 1, 5, R"("filename":"/home/a/run.py","line":6)", "py-spy");
  EXPECT_TRUE(mentions(summary().findings.at(1).message, {"infer (/home/a/run.py:6)"}));
  EXPECT_TRUE(mentions(summary().caveats.at(0), {"sampled"}));
}

TEST_F(TraceSources, TrtexecsQueriesAreStepsAndASlowEnqueueIsLaunching) {
  std::string times;
  for (int at = 0; at < 20; at += 5) {
    times += fmt::format(R"({}{{ "startEnqMs" : {}, "endEnqMs" : {}, "startH2dMs" : 0, "endH2dMs" : 0, )"
                         R"("startComputeMs" : {}, "endComputeMs" : {} }})",
                         at == 0 ? "[\n" : ", ", at, at + 5, at + 4, at + 5);
  }
  const Summary found = summary_of(folder_.write("times.json", times + ']'));
  EXPECT_EQ(found.frames, 4);
  EXPECT_EQ(found.totals.copy_count, 0);
  EXPECT_EQ(found.findings.at(0).id, "launch-bound");
  EXPECT_TRUE(mentions(found.findings[0].fix, {"--useCudaGraph"}));
  const Summary damaged =
      summary_of(folder_.write("nan.json", times + R"(, {"startEnqMs": nan, "endEnqMs": 25}])"));
  EXPECT_TRUE(mentions(damaged.caveats.at(0), {"1 event with no valid time"}));
}

TEST_F(TraceSources, NsightsDecodersAreInputAndItsUnifiedMemoryIsCopying) {
  const Summary found = summary_of(database("report.sqlite", R"(
    CREATE TABLE StringIds (id, value);
    INSERT INTO StringIds VALUES (1, 'cuvidMapVideoFrame'), (2, 'nvjpegDecode'), (3, 'nvjpegEncodeImage');
    CREATE TABLE NVVIDEO_DECODER_API (start, end, globalTid, nameId);
    CREATE TABLE NVVIDEO_JPEG_API (start, end, globalTid, nameId);
    CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (start, end, deviceId, streamId, correlationId, globalPid, bytes,
                                             copyKind, srcKind, dstKind);
    INSERT INTO NVVIDEO_DECODER_API VALUES (1e6, 4e6, 1, 1);
    INSERT INTO NVVIDEO_JPEG_API VALUES (4e6, 6e6, 1, 2), (6e6, 7e6, 1, 3);
    INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (7e6, 15e6, 0, 0, NULL, 0, 2e6, 11, 0, 0))"));
  EXPECT_NEAR(found.phases_ms[Phase::decode], 5, 1e-6);
  EXPECT_TRUE(mentions(found.findings.at(0).message, {"Copying to and from", "2 MB"}));
  EXPECT_TRUE(mentions(found.findings[0].fix, {"Unified memory"}));
  EXPECT_EQ(std::ranges::count(found.findings, "pageable-copy", &Finding::id), 0);
}

TEST_F(TraceSources, ALogFolderOpensAsItsNewestTrace) {
  namespace fs = std::filesystem;
  for (const std::string run : {"logs/plugins/profile/new", "logs/plugins/profile/old"}) {
    add(1, 1, run, 1, 1);
    fs::create_directories(folder_ / run);
    const std::string path = folder_.write(run + "/host.trace.json", text());
    fs::last_write_time(path, fs::last_write_time(path) - std::chrono::hours(run.ends_with("old") ? 1 : 0));
    folder_.write(run + "/host.xplane.pb", "\n");
  }
  const Recording recording = open_recording(folder_ / "logs");
  EXPECT_EQ(recording.runs.at(0).profile.spans.size(), 1U);
  EXPECT_TRUE(mentions(recording.warnings.at(0), {"2 traces", "new/host.trace.json"}));
  EXPECT_TRUE(holds_measurements(folder_ / "logs"));
  folder_.write("logs/frame_0.PNG", "pixels");
  EXPECT_FALSE(holds_measurements(folder_ / "logs"));
}

TEST_F(TraceSources, AFileThatWeDoNotReadIsNamedWithTheWayToOneThatWeDo) {
  const auto refuses = [](const std::string& path, std::string_view what, std::string_view way) {
    EXPECT_TRUE(holds_measurements(path)) << path;
    EXPECT_TRUE(test::fails_with([&] { open_recording(path); }, {path, what, way}));
  };
  refuses(folder_.write("a.json", R"({"rocprofiler-sdk-tool": []})"), "rocprof", "torch.profiler");
  refuses(database("b.db", "CREATE TABLE rocpd_api (id)"), "rocprof", "torch.profiler");
  refuses(database("c.nvvp", "CREATE TABLE StringTable (value)"), "nvprof", "nsys profile");
  refuses(folder_.write("d.xplane.pb", "\n\x01"), "XPlane", ".trace.json.gz");
  refuses(folder_.write("e.ncu-rep", "NVR"), "Nsight Compute", "nsys profile");
  refuses(folder_.write("f.json", R"([{"count": 9}, {"name": "conv", "averageMs": 1}])"), "layers",
          "--exportTimes");
}

}  // namespace
}  // namespace phaselens
