#include "core/formats/recording/recording.h"

#include <gtest/gtest.h>

#include <csignal>
#include <filesystem>
#include <thread>

#include "app/operators.h"
#include "core/formats/sqlite.h"
#include "core/media/texture_clip.h"
#include "core/profile/summary.h"
#include "core/run/saved_setup.h"
#include "tests/support/expect_error.h"
#include "tests/support/process.h"

namespace phaselens {
namespace {

namespace fs = std::filesystem;
using test::mentions;
using test::read_file;
using test::run_phaselens;

class Recordings : public testing::Test {
 protected:
  std::vector<std::string> tracking(std::vector<std::string> more) const {
    more.insert(more.begin(),
                {"track", video_, "--queries", queries_, "--method", "fast", "--record", saved_});
    return more;
  }

  void record(const std::vector<std::string>& more = {}) const {
    const test::Finished done = run_phaselens(tracking(more));
    ASSERT_EQ(done.status, 0) << done.err;
  }

  std::vector<std::string> program(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), test::built_program("phaselens"));
    return arguments;
  }

  const test::TempFolder folder_;
  const std::string video_ = write_clip(folder_ / "<b>clip.mp4", {{160, 120}}, 12);
  const std::string queries_ = folder_.write("queries.csv", "id,frame,x,y\n=1+1,0,60,60\nÅsa,5,90.25,50\n");
  const std::string saved_ = folder_ / "run.phaselens";
};

TEST_F(Recordings, GiveBackWhatTheRunWroteItself) {
  record({"--device", "opencl", "--repeat", "2", "--timings", folder_ / "t1", "--spans", folder_ / "s1",
          "--out", folder_ / "p1", "--summary", folder_ / "summary"});
  fs::remove(video_);
  ASSERT_EQ(
      run_phaselens({"export", saved_, "--timings", folder_ / "t2", "--spans", folder_ / "s2", "--tracks",
                     folder_ / "p2", "--trace", folder_ / "trace.json", "--html", folder_ / "page"})
          .status,
      0);
  for (const std::string kind : {"t", "s", "p"})
    EXPECT_EQ(read_file(folder_ / (kind + '1')), read_file(folder_ / (kind + '2'))) << kind;
  EXPECT_EQ(run_phaselens({"report", saved_, "--json"}).out, read_file(folder_ / "summary"));
  EXPECT_EQ(run_phaselens({"report", folder_ / "trace.json", "--json"}).out, read_file(folder_ / "summary"));
  const std::string page = read_file(folder_ / "page");
  EXPECT_TRUE(mentions(page, {"&#60;b&#62;clip.mp4", "track_fast", "<svg"}));
  for (const char* outside : {"<b>", "<script", "http"})
    EXPECT_EQ(page.find(outside), std::string::npos) << outside;

  ASSERT_EQ(run_phaselens({"export", saved_, "--frames", "3:6", "--timings", folder_ / "part"}).status, 0);
  EXPECT_EQ(test::PlainCsv(folder_ / "part").rows.size(), 3U);
  EXPECT_EQ(run_phaselens({"export", saved_, "--html", saved_}).status, 1);
}

TEST_F(Recordings, RunAgainAndFindAVideoThatHasMoved) {
  record({"--frames", "0:9", "--prefetch", "0", "--out", folder_ / "first.csv"});
  fs::rename(video_, folder_ / "renamed.mp4");
  ASSERT_EQ(run_phaselens({"run", saved_, "--out", folder_ / "again.csv", "--threads", "1", "--record",
                           folder_ / "again"})
                .status,
            0);
  EXPECT_EQ(read_file(folder_ / "first.csv"), read_file(folder_ / "again.csv"));
  const Settings pipeline = restore(open_recording(folder_ / "again"), built_in_operators()).setup.pipeline;
  EXPECT_EQ(pipeline, Settings(pipeline_spec()).set("prefetch", "0").set("threads", "1"));

  const test::TempFolder elsewhere;
  fs::rename(folder_ / "renamed.mp4", elsewhere / "a.mp4");
  EXPECT_TRUE(mentions(run_phaselens({"run", saved_}).err, {"clip.mp4", "--input"}));
  EXPECT_EQ(run_phaselens({"run", saved_, "--input", elsewhere / "a.mp4"}).err, "");
}

TEST_F(Recordings, AKillLeavesAllThatCameBeforeIt) {
  for (const int pause_ms : {0, 70, 130, 210}) {
    fs::remove(saved_);
    test::Process process(program(tracking({"--repeat", "1000000"})));
    const auto saved_steps = [&] {
      const Recording recording = fs::exists(saved_) ? open_recording(saved_) : Recording();
      return recording.runs.empty() ? 0 : recording.runs[0].profile.steps.size();
    };
    std::size_t seen = 0;
    for (int tries = 0; tries < 3000 && (seen = saved_steps()) < 40; ++tries)
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    std::this_thread::sleep_for(std::chrono::milliseconds(pause_ms));
    process.send(SIGKILL);
    process.wait();
    EXPECT_GE(saved_steps(), std::max<std::size_t>(seen, 40));
    const Recording recording = open_recording(saved_);
    EXPECT_EQ(recording.queries.at(1).id, "Åsa");
    EXPECT_NE(recording.tracks.at(1).at(0), nullptr);
  }
}

TEST_F(Recordings, AFullDiskSaysSoAndLeavesTheEarlierFileWhole) {
  record();
  const std::string earlier = read_file(saved_);
  const std::vector<std::string> names = folder_.names();
  // Too little for the tables, and then too little for the run.
  for (const std::string blocks : {"8", "400"}) {
    std::vector<std::string> command = program(tracking({"--repeat", "1000000"}));
    command.insert(command.begin(), {"/bin/sh", "-c", "ulimit -f " + blocks + R"(; exec "$@")", "sh"});
    const test::Finished done = test::run(command);
    EXPECT_EQ(done.status, 1);
    EXPECT_TRUE(mentions(done.err, {"run.phaselens", "disk is full"}));
    EXPECT_TRUE(read_file(saved_) == earlier);
    EXPECT_EQ(folder_.names(), names);
  }
}

TEST_F(Recordings, NewerAndDamagedOnesAreRefused) {
  record();
  const std::string whole = read_file(saved_);
  EXPECT_TRUE(test::fails_with([&] { open_recording(folder_.write("cut.phaselens", whole.substr(0, 9000))); },
                               {"cut.phaselens", "cannot be read"}));
  Database(saved_, saved_, Database::Use::writing).execute("UPDATE spans SET phase = 99");
  EXPECT_TRUE(test::fails_with([&] { open_recording(saved_); }, {"phase of 99"}));
  Database(saved_, saved_, Database::Use::writing).execute("PRAGMA user_version = 2");
  EXPECT_TRUE(test::fails_with([&] { open_recording(saved_); }, {"format 2", "newer"}));
}

TEST_F(Recordings, CompareFailsOnlyPastTheLimit) {
  record({"--repeat", "20"});
  const std::string slower = folder_ / "slower.phaselens";
  // Even steps, so that the noise of this machine has no say.
  const auto set_step_ms = [](const std::string& path, const std::string& ms) {
    Database(path, path, Database::Use::writing)
        .execute("DELETE FROM core_waits; UPDATE steps SET start = rowid * " + ms +
                 "000000, end = (rowid + 1) * " + ms + "000000");
  };
  fs::copy_file(saved_, slower);
  set_step_ms(saved_, "10");
  set_step_ms(slower, "12");
  EXPECT_EQ(run_phaselens({"compare", saved_, slower, "--fail-slower", "10"}).status, 1);
  EXPECT_EQ(run_phaselens({"compare", saved_, slower, "--fail-slower", "30"}).status, 0);
  EXPECT_EQ(run_phaselens({"compare", slower, saved_, "--fail-slower", "0"}).status, 0);
  EXPECT_TRUE(
      mentions(run_phaselens({"compare", saved_, saved_}).out, {"no measurable difference", "track_fast"}));
}

// This file stays as it is for good.
TEST(RecordingFormat1, StillOpensWhole) {
  const Recording recording = open_recording(test::source_file("tests/data/format-1.phaselens"));
  ASSERT_EQ(recording.queries.size(), 2U);
  EXPECT_EQ(recording.queries[1], (Query{"Åsa", {5, 90.25F, 50}, {{9, 80, 52}}}));
  EXPECT_EQ(*recording.tracks[1].at(9), (TrackSample{80, 52, 1, 1}));
  Restored restored = restore(recording, built_in_operators());
  EXPECT_EQ(restored.warnings, std::vector<std::string>());
  EXPECT_EQ(restored.setup.find("track")->text("method"), "fast");
  EXPECT_EQ(restored.setup.frames, (FrameRange{0, 12}));
  const Summary summary = Analysis(recording.runs.at(0).profile).summary();
  EXPECT_EQ(summary.device.id, "opencl:0");
  EXPECT_EQ(summary.frames, 12);
  EXPECT_EQ(summary.steps, 18);
  EXPECT_EQ(summary.totals.kernel_count, 36);
  EXPECT_NEAR(summary.wall_ms, 372.703, 1e-3);
}

}  // namespace
}  // namespace phaselens
