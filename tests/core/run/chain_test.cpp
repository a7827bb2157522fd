#include <gtest/gtest.h>

#include "core/formats/npy.h"
#include "core/run/experiments/fixes.h"
#include "core/run/saved_setup.h"
#include "tests/support/devices.h"
#include "tests/support/expect_error.h"
#include "tests/support/process.h"
#include "tests/support/small_scene.h"

namespace phaselens::test {
namespace {

double figure(const SmallScene::Result& result, std::string_view stage, std::string_view key) {
  const StageReport& report = *std::ranges::find(result.reports, stage, &StageReport::stage);
  return report.figures.at(std::ranges::find(report.figures, key, &Figure::key) - report.figures.begin())
      .value;
}

std::int64_t bytes_moved(const Profile& profile, Action direction) {
  std::int64_t bytes = 0;
  for (const Span& span : profile.spans) bytes += span.action == direction ? span.bytes : 0;
  return bytes;
}

const std::vector<std::string> kNoFiles;

class Chains : public OnEachDevice {
 protected:
  phaselens::Setup chain(const std::string& first, const std::string& second) const {
    phaselens::Setup setup = scene_.setup(GetParam(), {first, second});
    setup.inputs[setup.stages[1].spec().id] = setup.stages[0].spec().id;
    return setup;
  }

  // Makes the scene's clip the PNG files that the filter writes of it.
  void filter_to_files() {
    const std::string files = scene_.folder / "filtered";
    scene_.runner.run({.clip = *scene_.clip,
                       .setup = scene_.setup(GetParam(), {"filter"}),
                       .outputs = {{"filter", files}}});
    scene_.clip = open_clip(files);
  }

  SmallScene scene_;
};
RUN_ON_EACH_DEVICE(Chains);

TEST_P(Chains, TrackingAFiltersResultIsTrackingTheFilteredFrames) {
  const std::array<std::string, 2> methods{"track fast", "track robust"};
  std::vector<std::vector<Track>> chained;
  for (const std::string& method : methods) {
    chained.push_back(scene_.run(chain("filter", method), 1, kNoFiles).tracks);
    EXPECT_NE(chained.back(), scene_.run(scene_.setup(GetParam(), {method})).tracks);
  }
  filter_to_files();
  for (std::size_t i = 0; i < methods.size(); ++i)
    EXPECT_EQ(chained[i], scene_.run(scene_.setup(GetParam(), {methods[i]})).tracks) << methods[i];
}

TEST_P(Chains, DepthAndPreprocessingSeeTheFilteredFramesToo) {
  const std::string depth =
      scene_.run(chain("filter", "depth"), 1, std::vector<std::string>{"depth"}).files.at("depth");
  const std::string tensor =
      scene_.run(chain("filter", "preprocess"), 1, std::vector<std::string>{"preprocess"})
          .files.at("preprocess");
  filter_to_files();
  const SmallScene::Result apart = scene_.run(scene_.setup(GetParam(), {"depth", "preprocess"}));
  EXPECT_TRUE(depth == apart.files.at("depth"));
  EXPECT_TRUE(tensor == apart.files.at("preprocess"));
}

TEST_P(Chains, EachFrameIsUploadedOnceUnlessItIsSentThroughTheHost) {
  phaselens::Setup setup = chain("filter", "track fast");
  setup.queries.pop_back();
  const SmallScene::Result kept = scene_.run(setup, 1, kNoFiles);
  setup.pipeline.set("handoff", "host");
  const SmallScene::Result sent = scene_.run(setup, 1, kNoFiles);
  setup.pipeline.set("handoff", "device").set("in-flight", "3");
  EXPECT_EQ(sent.tracks, kept.tracks);
  EXPECT_EQ(scene_.run(setup, 1, kNoFiles).tracks, kept.tracks);
  if (!backend_->info().has_queues()) return;

  const auto pixels = static_cast<std::int64_t>(SmallScene::kFrames * SmallScene::kSize.area());
  const std::int64_t seed = sizeof(float) * 3;
  const std::int64_t samples = SmallScene::kFrames * sizeof(TrackSample);
  EXPECT_EQ(bytes_moved(kept.profile, Action::upload), pixels * 3 / 2 + seed);
  EXPECT_EQ(bytes_moved(kept.profile, Action::download), samples);
  EXPECT_EQ(bytes_moved(sent.profile, Action::upload), pixels * 5 / 2 + seed);
  EXPECT_EQ(bytes_moved(sent.profile, Action::download), pixels * 3 + samples);

  setup.pipeline.set("handoff", "host");
  const std::vector<Fix> fixes =
      find_fixes(Analysis(sent.profile).summary(), setup, {}, built_in_operators());
  EXPECT_EQ(std::ranges::count(fixes, "--handoff device", &Fix::flags), 1);
}

TEST_P(Chains, FilteredDepthIsTheFilterOfTheCompletedDepthInMetresAndIsScored) {
  phaselens::Setup setup = chain("depth", "filter lattice");
  const SmallScene::Result chained = scene_.run(setup);
  EXPECT_GT(figure(chained, "filter", "rmse_mm"), 0);
  EXPECT_NE(figure(chained, "filter", "rmse_mm"), figure(chained, "depth", "rmse_mm"));
  for (const auto& [name, value] : {std::pair("handoff", "host"), {"in-flight", "2"}}) {
    phaselens::Setup other = setup;
    other.pipeline.set(name, value);
    EXPECT_TRUE(scene_.run(other).files == chained.files) << name;
  }

  phaselens::Setup apart = scene_.setup(GetParam(), {"filter lattice"});
  apart.stages[0].set("values", scene_.folder.write("dense.npy", chained.files.at("depth")));
  const auto values_of = [&](const char* name, const std::string& bytes) {
    std::vector<float> values(SmallScene::kFrames * SmallScene::kSize.area());
    NpyFile(scene_.folder.write(name, bytes)).read(0, values);
    return values;
  };
  EXPECT_TRUE(std::ranges::equal(values_of("a.npy", chained.files.at("filter")),
                                 values_of("b.npy", scene_.run(apart).files.at("filter")),
                                 [](float a, float b) { return std::abs(a - b) < 1e-3F; }));

  setup = chain("depth", "filter bilateral");
  setup.frames = {2, 3};
  std::vector<FrameResult> shown;
  scene_.runner.run(
      {*scene_.clip, setup, Purpose::preview},
      {.on_results = [&](int, std::vector<FrameResult> results) { shown = std::move(results); }});
  ASSERT_EQ(shown.size(), 1U);
  EXPECT_EQ(shown[0].readout_unit, "m");
  EXPECT_NEAR(shown[0].readout_at(10, 24).value(), 2.4, 0.1);
}

TEST_P(Chains, TheStagesSharesAddUpToThePhases) {
  const Analysis analysis(scene_.run(chain("filter", "track fast")).profile);
  for (const StepTiming& timing : analysis.timings()) {
    PerPhase<Nanoseconds> sums;
    for (const StageShare& share : timing.by_stage) {
      for (const Phase phase : kPhases) sums[phase] += share.wall[phase];
      EXPECT_EQ(share.wall[Phase::kernel] > 0,
                share.stage == Label("filter") || share.stage == Label("track"));
    }
    EXPECT_EQ(sums, timing.wall);
  }
}

class ChainCommand : public testing::Test {
 protected:
  Finished run(const std::string& words) const {
    std::istringstream in(words);
    std::vector<std::string> arguments;
    for (std::string word; in >> word;)
      arguments.push_back(word[0] == '@' ? scene_.folder / word.substr(1) : word);
    return run_phaselens(arguments);
  }

  SmallScene scene_;
};

TEST_F(ChainCommand, TakesThePipelinesFlagsAnywhereAndIsRecordedAsAChain) {
  const Finished done =
      run("filter @clip.mp4 --device cpu --sigma-space 2 --summary @s.json then track --grid 2 "
          "--method fast --out @t.csv --record @r.phaselens --frames 0:5");
  ASSERT_EQ(done.status, 0) << done.err;
  EXPECT_TRUE(mentions(done.out, {"Filter ", "4 points through 5 frames", "By stage"}));
  EXPECT_TRUE(mentions(read_file(scene_.folder / "s.json"), {"\"stages\"", "\"name\": \"track\""}));
  EXPECT_EQ(
      restore(open_recording(scene_.folder / "r.phaselens"), built_in_operators()).setup.input_of("track"),
      "filter");
  ASSERT_EQ(run("run @r.phaselens --device cpu --out @again.csv").status, 0);
  EXPECT_EQ(read_file(scene_.folder / "again.csv"), read_file(scene_.folder / "t.csv"));
}

TEST_F(ChainCommand, SaysWhatCannotBeChained) {
  const std::string depth = "depth --image @clip.mp4 --sparse @sparse.npy --device cpu ";
  for (const auto& [words, status, cause] : std::vector<std::tuple<std::string, int, std::string>>{
           {"track @clip.mp4 --grid 2 then filter", 2, "filter cannot read the result of track"},
           {"filter @clip.mp4 then depth then filter", 2, "only once"},
           {"filter @clip.mp4 then track @clip.mp4 --grid 2", 2, "not expected"},
           {"filter @clip.mp4 --repeat 2 then track --grid 2 --repeat 3", 2, "give it once"},
           {"filter @clip.mp4 --try-fixes then track --grid 2 --sweep points", 2, "excludes"},
           {"filter @clip.mp4 --out @a.npy then preprocess --out @a.npy", 1, "a.npy"},
           {depth + "then filter then track --grid 2", 1, "only a filtered picture"},
           {depth + "then filter --method opencv", 1, "takes no guide"}}) {
    const Finished done = run(words);
    EXPECT_EQ(done.status, status) << words;
    EXPECT_TRUE(mentions(done.err, {cause}));
  }
}

TEST(OlderRecordings, HaveEveryStageReadTheSource) {
  const Recording recording = open_recording(source_file("tests/data/format-1.phaselens"));
  EXPECT_TRUE(restore(recording, built_in_operators()).setup.inputs.empty());
}

}  // namespace
}  // namespace phaselens::test
