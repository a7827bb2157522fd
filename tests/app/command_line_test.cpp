#include <algorithm>
#include <csignal>
#include <nlohmann/json.hpp>
#include <thread>

#include "core/media/clip.h"
#include "core/media/texture_clip.h"
#include "core/profile/span.h"
#include "tests/support/expect_error.h"
#include "tests/support/process.h"

namespace phaselens {
namespace {

using nlohmann::json;
using test::Finished;
using test::mentions;
using test::PlainCsv;
using test::run_phaselens;

class CommandLine : public testing::Test {
 protected:
  Finished track(std::vector<std::string> flags) const {
    flags.insert(flags.begin(), {"track", video_, "--queries", queries_});
    return run_phaselens(flags);
  }

  const test::TempFolder folder_;
  const MovingTexture texture_{{160, 120}, 1, 0.5F};
  const std::string video_ = write_clip(folder_ / "клип 100%d: take 1.mp4", texture_, 30);
  const std::string queries_ =
      folder_.write("queries.csv", "id,frame,x,y\nnose,0,50.25,40\ntail,20,100,80.5\n");
};

TEST_F(CommandLine, TrackWritesARowForEachPointAndFrame) {
  const Finished done = track({"--out", folder_ / "tracks.csv"});
  ASSERT_EQ(done.status, 0) << done.err;
  EXPECT_EQ(done.err, "");
  EXPECT_TRUE(mentions(done.out, {"Verdict", "2 points", "frames/s", "wall share", "busy time"}));
  const PlainCsv tracks(folder_ / "tracks.csv");
  EXPECT_EQ(tracks.header,
            (std::vector<std::string>{"id", "frame", "x", "y", "visible", "confidence", "time_s", "source"}));
  ASSERT_EQ(tracks.rows.size(), 60U);
  EXPECT_EQ(tracks.rows[50],
            (std::vector<std::string>{"tail", "20", "100", "80.5", "1", "1.000", "0.666667", "query"}));
  EXPECT_NEAR(tracks.number(29, "x"), 79.25, 0.5);
  EXPECT_NEAR(tracks.number(30, "y"), 70.5, 0.5);
}

TEST_F(CommandLine, FramesKeepTheirNumbersInARange) {
  ASSERT_EQ(
      run_phaselens({"track", video_, "--grid", "3", "--frames", "10:14", "--out", folder_ / "t.csv"}).status,
      0);
  const PlainCsv tracks(folder_ / "t.csv");
  ASSERT_EQ(tracks.rows.size(), 9U * 4);
  EXPECT_EQ(tracks.text(0, "frame"), "10");
  EXPECT_EQ(tracks.text(3, "frame"), "13");
}

TEST_F(CommandLine, TimingsSpansAndSummaryAgree) {
  const Finished done =
      track({"--device", "opencl", "--repeat", "2", "--warmup", "3", "--timings", folder_ / "t.csv",
             "--spans", folder_ / "s.csv", "--summary", folder_ / "s.json"});
  ASSERT_EQ(done.status, 0) << done.err;
  EXPECT_TRUE(test::read_file(folder_ / "t.csv")
                  .starts_with("run,step,frame,warmup,device,start_ms,wall_ms,decode_ms,transfer_ms,kernel_"
                               "ms,sync_ms,setup_ms,host_ms,idle_ms,"
                               "decode_busy_ms,transfer_busy_ms,kernel_busy_ms,sync_busy_ms,launch_ms,upload_"
                               "bytes,download_bytes,pass,run_name\n0,0,0,1,opencl:0,0.0"));
  const PlainCsv timings(folder_ / "t.csv");
  ASSERT_EQ(timings.rows.size(), 2U * 51);
  EXPECT_EQ(timings.text(51, "run") + timings.text(51, "step"), "10");
  EXPECT_EQ(timings.sum("warmup"), 3);
  double elapsed = 0;
  for (std::size_t row = 0; row < timings.rows.size(); ++row) {
    double shares = 0;
    for (const Phase phase : kPhases) shares += timings.number(row, std::string(phase_name(phase)) + "_ms");
    EXPECT_NEAR(shares, timings.number(row, "wall_ms"), 1e-7);
    EXPECT_NEAR(timings.number(row, "start_ms"), elapsed, 1e-6);
    elapsed += shares;
  }

  const json summary = json::parse(test::read_file(folder_ / "s.json"));
  EXPECT_EQ(summary["format"], 1);
  EXPECT_EQ(summary["steady"]["frames"], 2 * 30 - 3);
  EXPECT_EQ(summary["steps"], 2 * 51);
  EXPECT_NEAR(summary["wall_ms"], elapsed, 1e-6);
  EXPECT_NEAR(summary["phases_ms"]["kernel"], timings.sum("kernel_ms"), 1e-6);
  const PlainCsv spans(folder_ / "s.csv");
  double kernel_ms = 0;
  for (std::size_t row = 0; row < spans.rows.size(); ++row) {
    if (spans.text(row, "phase") == "kernel") kernel_ms += spans.number(row, "duration_ms");
  }
  EXPECT_NEAR(summary["totals"]["kernel_ms"], kernel_ms, 1e-6);
}

TEST_F(CommandLine, BadInputGetsOneMessageAndLeavesNoFile) {
  const std::string out = folder_ / "out.csv";
  const std::string empty = folder_.write("empty.mp4", "");
  const std::string notes = folder_.write("notes.txt", std::string(5000, 'a'));
  const std::string far = folder_.write("far.csv", "id,frame,x,y\n0,0,161,5\n");
  const std::vector<std::string> before = folder_.names();
  const auto expect_refusal = [&](const Finished& done, std::initializer_list<std::string_view> parts) {
    EXPECT_EQ(done.status, 1) << done.err;
    EXPECT_TRUE(mentions(done.err, parts));
    EXPECT_EQ(std::ranges::count(done.err, '\n'), 1) << done.err;
    EXPECT_EQ(folder_.names(), before);
  };
  const auto on_grid = [&](const std::string& input) {
    return run_phaselens({"track", input, "--grid", "2", "--timings", out});
  };
  expect_refusal(on_grid(folder_ / "gone.mp4"), {"gone.mp4", "no such file"});
  expect_refusal(on_grid(empty), {"empty.mp4", "empty"});
  expect_refusal(on_grid(notes), {"notes.txt", "not a video"});
  expect_refusal(run_phaselens({"track", video_, "--queries", far, "--out", out}),
                 {"far.csv, line 2", "outside"});
  expect_refusal(track({"--frames", "0:10", "--out", out}), {"line 3", "frame 20"});
  expect_refusal(track({"--frames", "30:40"}), {"30 frames"});
  expect_refusal(track({"--device", "cuda:99", "--out", out}), {"cuda:99", "not available"});
  expect_refusal(track({"--out", folder_ / "no/out.csv", "--timings", out}),
                 {"no/out.csv", "cannot be written"});
  expect_refusal(track({"--out", queries_}), {"queries.csv", "is an input"});
  expect_refusal(track({"--render", folder_ / "video.txt"}), {"video.txt", ".mp4"});
}

TEST_F(CommandLine, WrongUsageExitsWithTwo) {
  EXPECT_EQ(run_phaselens({}).status, 2);
  EXPECT_EQ(run_phaselens({"track", video_}).status, 2);
  for (const auto& flags : std::vector<std::vector<std::string>>{{"--grid", "2"},
                                                                 {"--device", "tpu"},
                                                                 {"--frames", "5:5"},
                                                                 {"--method", "best"},
                                                                 {"--chunk", "-1"},
                                                                 {"--what"}}) {
    EXPECT_EQ(track(flags).status, 2) << flags[0];
  }
  EXPECT_EQ(run_phaselens({"track", "--help"}).status, 0);
}

TEST_F(CommandLine, AnInterruptLeavesNoFile) {
  const std::vector<std::string> before = folder_.names();
  // The recording only shows that the run is under way.
  const test::TempFolder elsewhere;
  test::Process endless({test::built_program("phaselens"), "track", video_, "--grid", "9", "--repeat",
                         "1000000", "--out", folder_ / "out.csv", "--record", elsewhere / "run"});
  while (std::ranges::count(elsewhere.names(), "run") == 0)
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  endless.send(SIGINT);
  EXPECT_EQ(endless.wait().status, 130);
  EXPECT_EQ(folder_.names(), before);
}

TEST_F(CommandLine, RenderKeepsEveryFrame) {
  for (const char* name : {"out.mp4", "out.mkv", "out.webm", "out.avi"}) {
    ASSERT_EQ(track({"--render", folder_ / name}).status, 0) << name;
    const auto rendered = open_clip(folder_ / name);
    EXPECT_EQ(rendered->info().frames, 30) << name;
    EXPECT_EQ(rendered->info().size, texture_.size);
  }
}

TEST_F(CommandLine, MemoryDoesNotGrowWithTheVideoEvenBackwards) {
  const auto peak = [&](int loops) {
    const std::string video = folder_ / "long.mp4";
    test::ffmpeg("-stream_loop " + std::to_string(loops - 1) + " -i {} -c copy {}",
                 {folder_ / "unit.mp4", video});
    const std::string last =
        folder_.write("last.csv", "frame,x,y\n" + std::to_string(100 * loops - 1) + ",50,50\n");
    return test::peak_bytes({test::built_program("phaselens"), "track", video, "--queries", last, "--device",
                             "cpu", "--method", "fast"});
  };
  test::ffmpeg("-f lavfi -i testsrc2=s=480x270:r=25:d=4 -preset ultrafast {}", {folder_ / "unit.mp4"});
  EXPECT_LT(peak(20), 1.1 * peak(2));
}

TEST(Devices, AreListedWithAReasonWhenUnavailable) {
  const test::TempFolder no_drivers;
  const Finished done = test::run(
      {"env", "OCL_ICD_VENDORS=" + no_drivers.path(), test::built_program("phaselens"), "devices", "--json"});
  ASSERT_EQ(done.status, 0);
  const json devices = json::parse(done.out);
  EXPECT_EQ(devices.front()["id"], "cpu");
  EXPECT_EQ(devices.back()["available"], false);
  EXPECT_TRUE(mentions(devices.back()["reason"], {"no OpenCL driver"}));
}

TEST(Sample, ItsTruthScoresATrackerOnItsVideo) {
  const test::TempFolder folder;
  ASSERT_EQ(
      run_phaselens({"sample", folder.path(), "--width", "320", "--height", "180", "--length", "12"}).status,
      0);
  EXPECT_EQ(folder.names(), (std::vector<std::string>{".phaselens-sample", "depth_truth", "queries.csv",
                                                      "sparse", "truth.csv", "video.mp4"}));
  EXPECT_EQ(open_clip(folder / "sparse/000011.png")->info().size, (Size{320, 180}));
  const Finished done = run_phaselens({"track", folder / "video.mp4", "--queries", folder / "queries.csv",
                                       "--truth", folder / "truth.csv", "--summary", folder / "s.json"});
  EXPECT_TRUE(mentions(done.out, {"average Jaccard", "occlusion accuracy"}));
  EXPECT_GT(json::parse(test::read_file(folder / "s.json"))["accuracy"]["average_jaccard"], 0.8);
}

TEST(Truth, ScoresAgreeWithThePublishedScript) {
  SKIP_WITHOUT_REAL_DATA();
  if (test::run({"env", "/usr/bin/python3", "-c", "import numpy"}).status != 0)
    GTEST_SKIP() << "no python3-numpy";
  const test::TempFolder folder;
  const std::string clip = test::real_data("tracks/holo_table/");
  ASSERT_EQ(run_phaselens({"track", clip + "video.mp4", "--queries", clip + "queries.csv", "--truth",
                           clip + "truth.csv", "--out", folder / "t.csv", "--summary", folder / "s.json"})
                .status,
            0);
  const json ours = json::parse(test::read_file(folder / "s.json"))["accuracy"];
  const json theirs =
      json::parse(test::run({"/usr/bin/python3", test::real_data("../tools/score_tracks.py"),
                             clip + "truth.csv", clip + "queries.csv", folder / "t.csv", "--size", "540x360"})
                      .out);
  for (const char* key : {"average_jaccard", "pts_within_avg", "occlusion_accuracy", "scored_rows"}) {
    EXPECT_NEAR(ours.at(key), theirs.at(key), 1e-4) << key;
  }
}

}  // namespace
}  // namespace phaselens
