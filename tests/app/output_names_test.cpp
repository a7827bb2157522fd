#include <filesystem>

#include "core/media/texture_clip.h"
#include "tests/support/expect_error.h"
#include "tests/support/process.h"

namespace phaselens {
namespace {

using test::Finished;
using test::mentions;
using test::read_file;
using Words = std::vector<std::string>;

class OutputNames : public testing::Test {
 protected:
  static Finished run_with(Words command, const Words& more) {
    command.insert(command.end(), more.begin(), more.end());
    return test::run_phaselens(command);
  }

  const test::TempFolder folder_;
  const std::string video_ = write_clip(folder_ / "clip.mp4", {{64, 48}}, 3);
  const Words track_{"track", video_, "--grid", "2", "--device", "cpu"};
};

TEST_F(OutputNames, AnEndingThatPromisesAnotherFormatIsRefused) {
  const std::string saved = folder_ / "run.phaselens";
  ASSERT_EQ(run_with(track_, {"--record", saved}).status, 0);
  const Words before = folder_.names();
  const auto expect_refused = [&](const Words& command, const std::string& flag, const std::string& name) {
    const Finished done = run_with(command, {flag, folder_ / name});
    EXPECT_EQ(done.status, 1) << flag;
    EXPECT_TRUE(mentions(done.err, {name, "this output is"}));
  };
  expect_refused(track_, "--out", "t.xlsx");
  expect_refused(track_, "--timings", "t.NPZ");
  expect_refused(track_, "--spans", "t.csv.gz");
  expect_refused(track_, "--summary", "t.csv");
  expect_refused(track_, "--record", "t.mp4");
  for (const char* flag : {"--timings", "--spans", "--tracks", "--trace", "--html"})
    expect_refused({"export", saved}, flag, "t.pdf");
  for (const char* command : {"preprocess", "sparse", "decode"})
    expect_refused({command, video_, "--device", "cpu"}, "--out", "t.png");
  EXPECT_EQ(folder_.names(), before);

  for (const char* name : {"tracks", "tracks.txt", "tracks.v2"}) {
    ASSERT_EQ(run_with(track_, {"--out", folder_ / name}).status, 0);
    EXPECT_TRUE(read_file(folder_ / name).starts_with("id,frame,")) << name;
  }
}

TEST_F(OutputNames, ADashIsStandardOutputAndTheReportGivesWay) {
  const Words filter{"filter", video_, "--device", "cpu"};
  const Words preprocess{"preprocess", video_, "--device", "cpu"};
  for (const auto& [command, name] : {std::pair{track_, "a.csv"}, {filter, "a.npy"}, {preprocess, "b.npy"}}) {
    ASSERT_EQ(run_with(command, {"--out", folder_ / name}).status, 0);
    const Finished piped = run_with(command, {"--out", "-"});
    EXPECT_TRUE(piped.out == read_file(folder_ / name)) << name;
    EXPECT_TRUE(mentions(piped.err, {"Verdict"}));
  }
  EXPECT_TRUE(run_with(track_, {"--summary", "-"}).out.ends_with("}\n"));
  EXPECT_TRUE(mentions(run_with(track_, {"--out", "-", "--timings", "-"}).err, {"two outputs"}));
  EXPECT_EQ(run_with(track_, {"--record", "-"}).status, 1);
  EXPECT_TRUE(mentions(run_with({"decode", video_}, {"--out", "-"}).err, {"standard output"}));
  EXPECT_FALSE(std::filesystem::exists("-"));
}

TEST_F(OutputNames, ControlCharactersInANameDoNotReachTheTerminal) {
  const std::string name = folder_ / "Å\033[2J\a\u009B\r";
  std::filesystem::copy_file(video_, name + ".mp4");
  for (const Words& command : {Words{"decode", name + ".mp4", "--record", name},
                               {"report", name},
                               {"compare", name, name},
                               {"probe", name + "missing"},
                               {"devices", name},
                               {"sample", name + "s", "--width", "16", "--height", "16", "--length", "1"}}) {
    const Finished done = run_with(command, {});
    EXPECT_TRUE(mentions(done.out + done.err, {R"(Å\x1b[2J\x07\x9b\x0d)"})) << command[0];
    EXPECT_EQ((done.out + done.err).find('\033'), std::string::npos) << command[0];
  }
}

}  // namespace
}  // namespace phaselens
