#include "app/operators.h"
#include "core/base/rgb_frame.h"
#include "core/media/still_clip.h"
#include "core/ops/track/compute/features/steps.h"
#include "core/ops/track/task/early_losses.h"
#include "core/ops/track/task/feature_cache.h"
#include "core/run/experiments/benchmark_runner.h"
#include "core/sample/moving_texture.h"
#include "tests/support/devices.h"
#include "tests/support/expect_error.h"
#include "tests/support/model_fixture.h"
#include "tests/support/tracking.h"

namespace phaselens::test {
namespace {

constexpr const char* kMeanColors = R"(colors (float[1, 3, 48, 80] image) => (float[1, 3, 6, 10] map) {
  map = AveragePool <kernel_shape = [8, 8], strides = [8, 8]> (image)
})";

std::shared_ptr<const Clip> clip_of(const std::vector<Frame>& frames) {
  const ClipInfo info{.path = "made", .size = frames[0].size(), .frames = static_cast<int>(frames.size())};
  return std::make_shared<StillClip>(
      info, [frames](int index) { return frames[index]; }, std::vector<std::string>(),
      std::vector<std::string>());
}

struct Tracked {
  std::vector<Track> tracks;
  StageReport report;
  std::map<std::string, int> spans;  // counts, by stage and name
};

Tracked track_with(Runner& runner, const Clip& clip, const Settings& settings,
                   const std::vector<Query>& queries, const std::string& device = "cpu",
                   int most_frames = INT_MAX) {
  Setup setup;
  setup.device = device;
  setup.frames = {0, std::min(clip.info().frames, most_frames)};
  setup.stages = {settings};
  setup.queries = queries;
  Tracked result{empty_tracks(queries.size(), setup.frames), {}, {}};
  Recorder recorder;
  const SampleSink keep = [&](int query, int frame, const TrackSample& sample) {
    result.tracks[query].set(frame, sample);
  };
  result.report =
      runner.run({.clip = clip, .setup = setup, .recorder = &recorder}, {.on_sample = keep}).reports.back();
  for (const Span& span : recorder.finish().spans) {
    ++result.spans[std::string(span.stage.text())];
    if (span.phase == Phase::kernel) ++result.spans[std::string(span.name.text())];
  }
  return result;
}

TEST(FeatureMaps, GiveCosinesInEitherLayout) {
  constexpr Size kCells{3, 2};
  const std::vector<float> by_cell{1, 0, 0, 2, -3, 0, 5, 5, 0, 0, 3, -4};
  const std::vector<float> by_channel{1, 0, -3, 5, 0, 3, 0, 2, 0, 5, 0, -4};
  const std::array expected{1.0F, 0.0F, -1.0F, 0.7071F, 0.0F, 0.6F};
  for (const FeatureMap& map : {FeatureMap(by_cell, kCells, true), FeatureMap(by_channel, kCells, false)}) {
    std::array<float, 2> query{};
    describe_query(map, portable::layout_for(30, 20), {5, 5}, query.data());
    std::vector<float> volume(portable::cell_count(map.grid()));
    fill_cost_volumes(map, query.data(), 1, volume.data());
    for (int cell = 0; cell < 6; ++cell)
      EXPECT_NEAR(volume[cell / 3 * map.grid().stride + cell % 3], expected[cell], 0.005) << cell;
  }
}

TEST(FeatureCaches, StayWithinTheBudgetAndKeepWhatTheNextSweepNeeds) {
  const auto map = std::make_shared<FeatureMap>(std::vector<float>(8, 1), Size{2, 2}, true);
  const auto clip = clip_of(MovingTexture{{16, 16}}.frames(1));
  const FeatureCache::Source source{clip, {}, "cpu", {}};
  FeatureCache cache;
  const auto sweep = [&](FrameRange frames, std::size_t room) {
    std::vector<int> kept;
    for (const auto& [frame, features] : cache.open(source, frames, room * map->bytes()))
      kept.push_back(frame);
    for (int frame = frames.begin; frame < frames.end; ++frame) cache.add(source, frame, map);
    return kept;
  };
  EXPECT_EQ(sweep({0, 9}, 3), std::vector<int>());
  EXPECT_EQ(sweep({0, 9}, 3), (std::vector{0, 1, 2}));
  EXPECT_EQ(sweep({2, 9}, 3), std::vector{2});
  EXPECT_EQ(sweep({0, 9}, 2), (std::vector{2, 3}));
  EXPECT_TRUE(cache.open({clip, {}, "opencl:0", {}}, {0, 9}, 9 * map->bytes()).empty());
}

TEST(EarlyLossWarning, NeedsMostPointsLostInsideThePicture) {
  const std::vector<Query> queries(3, {"a", {2, 5, 5}});
  const auto warning_for = [&](int lost_points, float x) {
    EarlyLosses losses(queries, {100, 100});
    for (int point = 0; point < 3; ++point) {
      for (int frame = 0; frame < 99; ++frame)
        losses.add(point, frame,
                   frame > 5 && point < lost_points ? TrackSample{x, 5, 0, 0} : TrackSample{5, 5, 1, 1});
    }
    return losses.warning();
  };
  EXPECT_TRUE(mentions(warning_for(2, 5), {"2 of 3 points", "features"}));
  EXPECT_TRUE(tells_of_early_losses(warning_for(2, 5)));
  EXPECT_EQ(warning_for(1, 5), "");
  EXPECT_EQ(warning_for(3, -5), "");
}

class FeatureTracker : public OnEachDevice {
 protected:
  void SetUp() override {
    OnEachDevice::SetUp();
    SKIP_WITHOUT_NETWORKS();
    settings_.set("method", "features").set("model", write_model(folder_ / "colors.onnx", kMeanColors));
  }

  Tracked run(const std::vector<Query>& queries) {
    return track_with(runner_, *clip_, settings_, queries, GetParam());
  }

  // A red square jumps about on green, further than any local search reaches.
  static Anchor square(int frame) { return {frame, frame % 2 == 0 ? 40.0F : 280.0F, 48.0F + 32 * frame}; }

  static std::vector<Frame> jumping_square() {
    std::vector<Frame> frames;
    for (int i = 0; i < 4; ++i) {
      Image<Rgb> picture({320, 192});
      for (int y = 0; y < 192; ++y) {
        for (int x = 0; x < 320; ++x) {
          const bool is_on = std::abs(x + 0.5F - square(i).x) < 24 && std::abs(y + 0.5F - square(i).y) < 16;
          picture.view().at(x, y) = is_on ? Rgb{250, 20, 20} : Rgb{20, 200, 20};
        }
      }
      frames.emplace_back(rgb_frame(std::move(picture))).index = i;
    }
    return frames;
  }

  const TempFolder folder_;
  Runner runner_{built_in_operators(), machine_devices()};
  Settings settings_{track_spec()};
  std::shared_ptr<const Clip> clip_ = clip_of(jumping_square());
};
RUN_ON_EACH_DEVICE(FeatureTracker);

TEST_P(FeatureTracker, FindsAThingWhereverItGoesWithAnotherBackbone) {
  const Tracked result = run({{"a", square(1)}});
  for (int frame = 0; frame < 4; ++frame) {
    EXPECT_TRUE(result.tracks[0].at(frame)->visible) << frame;
    EXPECT_LT(distance(*result.tracks[0].at(frame), square(frame)), 16) << frame;
  }
  EXPECT_TRUE(mentions(result.report.lines, {"10x6 cells of 3 channels", "colors.onnx"}));
  EXPECT_EQ(result.spans.at("cost_volume"), 3);
}

TEST_P(FeatureTracker, AFurtherPointNeedsNoBackboneAndDependsOnNoOther) {
  std::vector<Query> queries = scattered_queries({320, 192}, 10, 4);
  queries[3].at = square(0);
  queries[5].at = square(2);
  const Tracked first = run(queries);
  EXPECT_TRUE(first.spans.contains("model"));
  EXPECT_TRUE(first.report.figures.empty());
  for (const int alone : {3, 5}) {
    const Tracked further = run({queries[alone]});
    EXPECT_FALSE(further.spans.contains("model"));
    EXPECT_TRUE(mentions(further.report.lines, {"4 frames", "not in these times"}));
    EXPECT_EQ(further.tracks[0], first.tracks[alone]);
  }
  settings_.set("chunk", "3").set("feature-cache", "0");
  const Tracked chunked = run(queries);
  EXPECT_TRUE(chunked.spans.contains("model"));
  EXPECT_EQ(chunked.tracks, first.tracks);
}

TEST_P(FeatureTracker, ExperimentsTimeTheBackboneOnEveryRun) {
  run({{"a", square(0)}});
  phaselens::Setup setup;
  setup.device = GetParam();
  setup.frames = {0, 4};
  setup.stages = {settings_};
  setup.queries = {{"a", square(0)}};
  const Profile profile = BenchmarkRunner(runner_, {}).measure(*clip_, setup);
  EXPECT_TRUE(
      std::ranges::any_of(profile.spans, [](const Span& span) { return span.stage.text() == "model"; }));
}

using FeaturesCommand = WithNetworks;

TEST_F(FeaturesCommand, RefusesANetworkWithNoFeatures) {
  EXPECT_TRUE(mentions(refusal({"track", greys({16, 16}, {0, 1}), "--grid", "1", "--method", "features",
                                "--model", model(kChannelMeans)}),
                       {"net.onnx", "patch tokens", "without its head"}));
}

TEST_F(FeaturesCommand, RawOutputsWithoutANetworkAreRefusedBeforeTheRun) {
  EXPECT_TRUE(
      mentions(refusal({"track", greys({16, 16}, {0, 1}), "--grid", "1", "--raw-out", folder_ / "raw.npz"}),
               {"raw.npz", "runs no network"}));
}

TEST(FeaturesOfDinov2, HoldAJumpingHorseBetterThanRobustWhichSaysSo) {
  SKIP_WITHOUT_REAL_DATA();
  SKIP_WITHOUT_PRETRAINED("dinov2-small");
  constexpr int kFrames = 16;
  const std::string folder = real_data("deforming/horsejump_high");
  const auto clip = open_clip(folder + "/video.mp4");
  const ClipInfo& info = clip->info();
  const std::vector<Query> queries = read_queries(folder + "/queries.csv", info, info.all_frames()).points;
  const std::vector<NamedTrack> truth = read_tracks(folder + "/truth.csv", info).points;
  const auto jaccard = [&](const Tracked& result) {
    return score_tracks(queries, pointers_to(result.tracks), truth, info.size, {0, kFrames})
        .metrics.value()
        .average_jaccard;
  };
  Runner runner(built_in_operators(), machine_devices());
  Settings settings(track_spec());
  const Tracked robust = track_with(runner, *clip, settings, queries, "cpu", kFrames);
  const Tracked features =
      track_with(runner, *clip, settings.set("method", "features"), queries, "cpu", kFrames);
  EXPECT_GT(jaccard(features), jaccard(robust) + 0.03);
  EXPECT_EQ(robust.report.warnings.size(), 1);
  EXPECT_TRUE(features.report.warnings.empty());
  EXPECT_TRUE(mentions(features.report.lines, {"46x26 cells of 384 channels"}));
}

}  // namespace
}  // namespace phaselens::test
