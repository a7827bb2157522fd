// Files that a command must not destroy, and what it may leave behind.

#include <csignal>
#include <filesystem>
#include <thread>

#include "core/formats/recording/recording.h"
#include "core/media/texture_clip.h"
#include "tests/support/expect_error.h"
#include "tests/support/process.h"

namespace phaselens {
namespace {

namespace fs = std::filesystem;
using test::Finished;
using test::mentions;
using test::read_file;
using test::run_phaselens;
using Names = std::vector<std::string>;

class LostWork : public testing::Test {
 protected:
  Names tracking(const Names& more) const {
    Names command{test::built_program("phaselens"),
                  "track",
                  video_,
                  "--queries",
                  queries_,
                  "--method",
                  "fast",
                  "--device",
                  "cpu"};
    command.insert(command.end(), more.begin(), more.end());
    return command;
  }

  std::string record_to_the_end() const {
    EXPECT_EQ(test::run(tracking({"--record", saved_})).status, 0);
    return read_file(saved_);
  }

  // Gives it once its own steps can be read under the name.
  std::unique_ptr<test::Process> start_endless_run(Names more = {}) {
    const int repeat = --last_repeat_;
    more.insert(more.end(), {"--record", saved_, "--repeat", std::to_string(repeat)});
    auto process = std::make_unique<test::Process>(tracking(more));
    for (int tries = 0; tries < 6000; ++tries) {
      const Recording seen = fs::exists(saved_) ? open_recording(saved_) : Recording();
      if (seen.setup.repeat == repeat && !seen.runs.empty()) break;
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return process;
  }

  Finished interrupt_a_run(int signal, const Names& more = {}) {
    const auto process = start_endless_run(more);
    process->send(signal);
    return process->wait();
  }

  Finished write_sample(const std::string& length) const {
    return run_phaselens({"sample", scene_.path(), "--width", "64", "--height", "48", "--length", length});
  }

  const test::TempFolder folder_;
  const test::TempFolder scene_;
  const std::string video_ = write_clip(folder_ / "clip.mp4", {{160, 120}}, 12);
  const std::string queries_ = folder_.write("queries.csv", "id,frame,x,y\na,0,60,60\n");
  const std::string saved_ = folder_ / "run.phaselens";
  int last_repeat_ = 1'000'000;
};

TEST_F(LostWork, AFinishedRecordingOutlivesEveryRunThatDoesNotFinish) {
  const std::string finished = record_to_the_end();
  EXPECT_TRUE(mentions(interrupt_a_run(SIGINT).err, {"run.phaselens.earlier"}));
  for (const int signal : {SIGKILL, SIGKILL, SIGTERM}) {
    interrupt_a_run(signal);
    EXPECT_TRUE(read_file(saved_ + ".earlier") == finished) << signal;
    EXPECT_TRUE(mentions(run_phaselens({"report", saved_}).err, {"run.phaselens.earlier"}));
  }
  record_to_the_end();
  EXPECT_EQ(folder_.names(), (Names{"clip.mp4", "queries.csv", "run.phaselens"}));
}

TEST_F(LostWork, ASecondWriterIsRefusedAndTheFirstGoesOn) {
  const std::string finished = record_to_the_end();
  fs::create_symlink(saved_, folder_ / "link.phaselens");
  const auto first = start_endless_run();
  for (const std::string& name : {saved_, folder_ / "link.phaselens"}) {
    const Finished second = test::run(tracking({"--record", name}));
    EXPECT_EQ(second.status, 1);
    EXPECT_TRUE(mentions(second.err, {name, "another PhaseLens is recording"}));
  }
  first->send(SIGINT);
  EXPECT_EQ(first->wait().status, 130);
  EXPECT_EQ(open_recording(saved_).setup.repeat, last_repeat_);
  EXPECT_TRUE(read_file(saved_ + ".earlier") == finished);
}

TEST_F(LostWork, AFragmentSaysSoInEveryReport) {
  const std::string whole = folder_.write("whole.phaselens", record_to_the_end());
  EXPECT_TRUE(mentions(run_phaselens({"report", whole, "--json"}).out, {R"("complete": true)"}));
  EXPECT_EQ(run_phaselens({"report", whole}).out.find("fragment"), std::string::npos);
  for (const int signal : {SIGINT, SIGKILL}) {
    interrupt_a_run(signal);
    const std::string trace = folder_ / "trace.json";
    EXPECT_TRUE(
        mentions(run_phaselens({"export", saved_, "--trace", trace, "--html", folder_ / "page.html"}).err,
                 {"fragment"}));
    EXPECT_TRUE(mentions(read_file(folder_ / "page.html"), {"fragment"}));
    EXPECT_TRUE(mentions(run_phaselens({"report", saved_}).out, {"fragment"}));
    for (const std::string& file : {saved_, trace})
      EXPECT_TRUE(mentions(run_phaselens({"report", file, "--json"}).out, {R"("complete": false)"}));
    EXPECT_TRUE(mentions(run_phaselens({"compare", whole, saved_}).out, {"run after is a fragment"}));
  }
}

TEST_F(LostWork, AKillLeavesNoPartFilesForGood) {
  interrupt_a_run(SIGKILL, {"--out", folder_ / "t.csv", "--timings", folder_ / "timings.csv"});
  {
    const test::Process filtering({test::built_program("phaselens"), "filter", video_, "--device", "cpu",
                                   "--repeat", "1000000", "--out", scene_.path()});
    for (int tries = 0; tries < 6000 && scene_.names().size() < 2; ++tries)
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  ASSERT_FALSE(scene_.names().empty());
  ASSERT_EQ(test::run(tracking({"--record", saved_, "--out", scene_ / "t.csv"})).status, 0);
  EXPECT_EQ(folder_.names(), (Names{"clip.mp4", "queries.csv", "run.phaselens"}));
  EXPECT_EQ(scene_.names(), Names{"t.csv"});
}

TEST_F(LostWork, WhatARecordingWasMadeFromIsNeverReplaced) {
  const std::string truth = folder_.write("truth.csv", "id,frame,x,y,visible\na,3,60,60,1\n");
  ASSERT_EQ(test::run(tracking({"--truth", truth, "--record", saved_})).status, 0);
  const std::string again = folder_ / "again.phaselens";
  ASSERT_EQ(run_phaselens({"run", saved_, "--record", again}).status, 0);
  const std::string moved = folder_ / "moved.csv";
  fs::rename(queries_, moved);
  for (const std::string& source : {moved, truth}) {
    EXPECT_TRUE(mentions(run_phaselens({"export", again, "--tracks", source}).err, {"is an input"}));
    EXPECT_TRUE(mentions(run_phaselens({"run", saved_, "--out", source}).err, {"is an input"}));
  }
  EXPECT_EQ(read_file(moved), "id,frame,x,y\na,0,60,60\n");
  EXPECT_EQ(run_phaselens({"run", again, "--record", saved_}).status, 0);
}

TEST_F(LostWork, ASampleReplacesOnlyAnEarlierSample) {
  scene_.write("truth.csv", "mine");
  EXPECT_TRUE(mentions(write_sample("3").err, {"truth.csv", "would replace"}));
  EXPECT_EQ(scene_.names(), Names{"truth.csv"});

  fs::rename(scene_ / "truth.csv", scene_ / "notes.csv");
  ASSERT_EQ(write_sample("3").status, 0);
  ASSERT_EQ(write_sample("2").status, 0);
  EXPECT_TRUE(fs::exists(scene_ / "sparse/000001.png"));
  EXPECT_FALSE(fs::exists(scene_ / "sparse/000002.png"));
  EXPECT_EQ(read_file(scene_ / "notes.csv"), "mine");

  const std::string edited = read_file(scene_ / "queries.csv") + "mine,0,5,5\n";
  scene_.write("queries.csv", edited);
  EXPECT_TRUE(mentions(write_sample("2").err, {"queries.csv", "would replace"}));
  EXPECT_EQ(read_file(scene_ / "queries.csv"), edited);
}

}  // namespace
}  // namespace phaselens
