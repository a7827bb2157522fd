// The five examples get their cause and their line, and `compare --command` works on real commands.

#include "core/media/texture_clip.h"
#include "tests/support/recording_programs.h"

namespace phaselens::test {
namespace {

using nlohmann::json;

class Examples : public RecordingPrograms {
 protected:
  void SetUp() override { SKIP_WITHOUT_PYTHON_PACKAGES(); }

  // Its message, or nothing.
  std::string finding(const std::string& example, const std::string& id,
                      std::vector<std::string> arguments = {}) {
    arguments.insert(arguments.begin(), {python(), source_file("examples/" + example)});
    const json summary = record(arguments);
    EXPECT_EQ(done_.status, 0) << done_.err;
    for (const json& found : summary["findings"]) {
      if (found["id"] == id) return found["message"];
    }
    return {};
  }

  // "example.py:14", for the first line that holds the text.
  static std::string line_of(const std::string& example, std::string_view text) {
    const std::string source = read_file(source_file("examples/" + example));
    return example + ':' + std::to_string(1 + std::ranges::count(source.substr(0, source.find(text)), '\n'));
  }
};

TEST_F(Examples, JaxCompilesAgainForEachCountOfPoints) {
  EXPECT_TRUE(mentions(finding("recompile.py", "recompile"), {line_of("recompile.py", "np.asarray(match")}))
      << done_.err;
  const std::string slow = done_.out;
  EXPECT_EQ(finding("recompile.py", "recompile", {"--cured"}), "");
  EXPECT_EQ(done_.out, slow);
}

TEST_F(Examples, EachStepOfTheInputPipelineHasItsFigure) {
  const std::string video = write_clip(folder_ / "clip.mp4", {{640, 360}}, 100);
  EXPECT_TRUE(mentions(finding("input.py", "input-bound", {video}), {"input.py:"})) << done_.err;
  const std::string host = to_string(summary()["host"]);
  for (const char* step : {"video.read()", "cv2.INTER_LANCZOS4", "cropped = ", "normalised: "})
    EXPECT_TRUE(mentions(host, {line_of("input.py", step)}));
}

TEST_F(Examples, AStopwatchMissesTheKernel) {
  EXPECT_TRUE(
      mentions(finding("timer.py", "misleading-timer"), {line_of("timer.py", "complete_depth(queue")}))
      << done_.err;
}

TEST_F(Examples, TheTableIsMadeAnewInEachCall) {
  EXPECT_TRUE(mentions(finding("allocation.py", "allocation"),
                       {"cl.Buffer", line_of("allocation.py", "COPY_HOST_PTR")}))
      << done_.err;
  EXPECT_EQ(finding("allocation.py", "allocation", {"--cured"}), "");
}

TEST_F(Examples, EachReductionMakesARoundTrip) {
  const std::string source = read_file(source_file("examples/round_trip.py"));
  const auto last_copy = std::ranges::count(source.substr(0, source.rfind("cl.enqueue_copy")), '\n') + 1;
  EXPECT_TRUE(mentions(finding("round_trip.py", "sync-stall"),
                       {"round trips", "round_trip.py:" + std::to_string(last_copy)}))
      << done_.err;
}

TEST(CompareCommands, FailsACommandThatWaitsFarLongerAndRefusesOneThatFails) {
  const Finished slower =
      run_phaselens({"compare", "--command", "/usr/bin/python3 -c pass", "--command",
                     "/usr/bin/python3 -c pass; sleep 1", "--fail-slower", "10", "--json"});
  EXPECT_EQ(slower.status, 1);
  EXPECT_GE(json::parse(slower.out)["after_ms"], 1000);
  const Finished broken = run_phaselens({"compare", "--command", "true", "--command", "echo oh no; exit 3"});
  EXPECT_EQ(broken.status, 1);
  EXPECT_TRUE(mentions(broken.err, {"status 3", "oh no"}));
  EXPECT_EQ(run_phaselens({"compare", "--command", "true"}).status, 2);
  EXPECT_EQ(run_phaselens({"compare", "one.phaselens"}).status, 2);
}

}  // namespace
}  // namespace phaselens::test
