#include <gtest/gtest.h>
#include <sched.h>

#include <nlohmann/json.hpp>

#include "core/media/texture_clip.h"
#include "tests/support/expect_error.h"
#include "tests/support/process.h"

namespace phaselens {
namespace {

using nlohmann::json;
using test::mentions;
using test::run_phaselens;

class TrueFigures : public testing::Test {
 protected:
  json track(std::vector<std::string> more) {
    more.insert(more.begin(),
                {"track", video_, "--queries", queries_, "--device", "cpu", "--summary", folder_ / "s.json"});
    const test::Finished done = run_phaselens(more);
    EXPECT_EQ(done.status, 0) << done.err;
    printed_ = done.out;
    return json::parse(test::read_file(folder_ / "s.json"));
  }

  const test::TempFolder folder_;
  const std::string video_ = write_clip(folder_ / "clip.mp4", {{160, 120}, 0, 0}, 12);
  const std::string queries_ =
      folder_.write("q.csv", "id,frame,x,y\nnose,0,60,60\nleft eye,5,90,50\ntail,0,40,70\n");
  std::string printed_;
};

TEST_F(TrueFigures, ABackwardPassAddsStepsAndNoFrames) {
  const json summary = track({"--timings", folder_ / "t.csv"});
  EXPECT_EQ(summary["frames"], 12);
  EXPECT_EQ(summary["steps"], 18);
  EXPECT_EQ(summary["steady"]["frames"], 11);
  EXPECT_EQ(summary["steady"]["steps"], 16);
  EXPECT_TRUE(mentions(printed_, {"12 frames (18 steps, forward and backward)"}));
  const test::PlainCsv timings(folder_ / "t.csv");
  double warm_ms = 0;
  for (std::size_t row = 0; row < timings.rows.size(); ++row) {
    EXPECT_EQ(timings.text(row, "pass"), row < 12 ? "forward" : "backward");
    if (timings.number(row, "frame") > 0) warm_ms += timings.number(row, "wall_ms");
  }
  EXPECT_NEAR(1000 / summary["steady"]["fps"].get<double>(), warm_ms / 11, 1e-5);
}

TEST_F(TrueFigures, WhatWasNotScoredIsNamedAndARecordingKeepsTheScores) {
  const std::string truth = folder_.write("truth.csv",
                                          "id,frame,x,y,visible\nnose,1,60,60,1\nLeft Eye,6,90,50,1\n"
                                          "Left Eye,7,10,10,1\npaw,1,5,5,1\n");
  const json summary = track({"--truth", truth, "--method", "fast", "--record", folder_ / "r.phaselens"});
  EXPECT_EQ(summary["accuracy"]["scored_rows"], 3);
  EXPECT_EQ(summary["accuracy"]["unscored_points"], 1);
  EXPECT_NEAR(summary["accuracy"]["pts_within_avg"].get<double>(), 2.0 / 3, 1e-9);
  EXPECT_EQ(summary["settings"]["track"]["method"], "fast");
  EXPECT_EQ(summary["input"], video_);
  EXPECT_EQ(json::parse(run_phaselens({"report", folder_ / "r.phaselens", "--json"}).out), summary);
  for (const std::string& report : {printed_, run_phaselens({"report", folder_ / "r.phaselens"}).out}) {
    EXPECT_TRUE(
        mentions(report, {"2 of 3 points", "no such id: \"tail\"", "its id: \"paw\"", "case: \"left eye\""}));
  }
}

TEST_F(TrueFigures, AdviceNeverNamesASettingThatIsOnAlready) {
  const auto advice = [&](const char* prefetch) {
    const std::string large = write_clip(folder_ / "large.mp4", {{640, 480}}, 6);
    run_phaselens(
        {"decode", large, "--device", "cpu", "--prefetch", prefetch, "--summary", folder_ / "s.json"});
    return to_string(json::parse(test::read_file(folder_ / "s.json"))["findings"]);
  };
  EXPECT_TRUE(mentions(advice("0"), {"input-bound", "ecode ahead"}));
  EXPECT_FALSE(mentions(advice("4"), {"ecode ahead"}));
}

// Both are held to one core, so that they must share it however many the machine has.
TEST_F(TrueFigures, ARunThatSharesItsCoreWithAnotherProgramSaysSo) {
  const std::string core = std::to_string(sched_getcpu());
  const test::Process rival({"taskset", "-c", core, "sh", "-c", "while :; do :; done"});
  ASSERT_EQ(test::run({"taskset", "-c", core, test::built_program("phaselens"), "track", video_, "--grid",
                       "16", "--device", "cpu", "--repeat", "10", "--summary", folder_ / "s.json"})
                .status,
            0);
  const json summary = json::parse(test::read_file(folder_ / "s.json"));
  EXPECT_GT(summary["contention"], 0.05);
  EXPECT_LT(summary["contention"], 1);
  EXPECT_TRUE(mentions(to_string(summary["findings"]), {"\"contended\""}));
}

}  // namespace
}  // namespace phaselens
