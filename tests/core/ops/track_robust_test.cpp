#include "app/operators.h"
#include "core/base/rgb_frame.h"
#include "core/base/simd.h"
#include "core/ops/track/compute/track_settings.h"
#include "core/sample/crossing_bar.h"
#include "core/sample/scene.h"
#include "cuda/device_backend.h"
#include "tests/support/devices.h"
#include "tests/support/tracking.h"
#include "tests/support/watched_device.h"

namespace phaselens {
namespace {

using test::distance;
using test::jaccard_on_real_clip;
using test::track;

constexpr TrackSettings kRobust{TrackMethod::robust};

std::vector<Frame> numbered(std::vector<Frame> frames) {
  for (std::size_t i = 0; i < frames.size(); ++i) frames[i].index = static_cast<int>(i);
  return frames;
}

// The frame's luma after `change`, which is given each pixel's place.
template <class Change>
Frame repainted(const Frame& frame, const Change& change) {
  Image<std::uint8_t> luma(frame.size());
  for (int y = 0; y < frame.y.height; ++y) {
    for (int x = 0; x < frame.y.width; ++x) luma.view().at(x, y) = static_cast<std::uint8_t>(change(x, y));
  }
  return grey_frame(std::move(luma));
}

class RobustTracker : public test::OnEachDevice {
 protected:
  const MovingTexture texture_{{160, 120}};
};
RUN_ON_EACH_DEVICE(RobustTracker);

TEST(RobustTrackerSettings, IsTheDefaultMethod) {
  Settings settings(track_spec());
  EXPECT_EQ(TrackSettings::from(settings).method, TrackMethod::robust);
  EXPECT_EQ(TrackSettings::from(settings.set("method", "fast")).method, TrackMethod::fast);
}

TEST_P(RobustTracker, FollowsSubPixelMotionForwardsAndBackwards) {
  const std::vector<Query> queries{{"a", {4, 80.3F, 60.7F}}};
  const Track result = track(*backend_, texture_.frames(9), queries, kRobust).front();
  EXPECT_EQ(*result.at(4), (TrackSample{80.3F, 60.7F, 1, 1}));
  for (int frame = 0; frame < 9; ++frame) {
    EXPECT_LT(distance(*result.at(frame), texture_.moved(queries[0].at, frame)), 0.1F) << frame;
    EXPECT_GT(result.at(frame)->confidence, 0.8F) << frame;
  }
}

TEST_P(RobustTracker, StaysSubPixelOnALargePicture) {
  const MovingTexture large{{1280, 720}, 13.3F, -7.6F};
  const std::vector<Query> queries{{"a", {0, 500.3F, 400.7F}}};
  const Track result = track(*backend_, large.frames(3), queries, kRobust).front();
  EXPECT_EQ(*result.at(0), (TrackSample{500.3F, 400.7F, 1, 1}));
  EXPECT_TRUE(result.at(2)->visible);
  EXPECT_LT(distance(*result.at(2), large.moved(queries[0].at, 2)), 0.2F);
}

TEST_P(RobustTracker, HidesACoveredPointAndFindsItAgain) {
  const CrossingBar scene{{{200, 120}}, 70, 14};
  const std::vector<Query> queries{{"a", {0, 60, 70}}};
  const Track result = track(*backend_, scene.frames(15), queries, kRobust).front();
  for (const int frame : {6, 7, 8, 9}) {
    ASSERT_LT(scene.clearance(scene.behind.moved(queries[0].at, frame)), -8);
    EXPECT_FALSE(result.at(frame)->visible) << frame;
    EXPECT_EQ(result.at(frame)->confidence, 0) << frame;
    // It goes on with its own surface, not with the bar.
    EXPECT_LT(distance(*result.at(frame), scene.behind.moved(queries[0].at, frame)), 3) << frame;
  }
  for (const int frame : {3, 13, 14}) {
    EXPECT_TRUE(result.at(frame)->visible) << frame;
    EXPECT_LT(distance(*result.at(frame), scene.behind.moved(queries[0].at, frame)), 0.3F) << frame;
  }
}

TEST_P(RobustTracker, FindsAPointThatLeftThePictureAndCameBack) {
  const MovingTexture panning{{160, 120}, 9, 0};
  std::vector<Frame> frames;
  for (const int index : {0, 1, 2, 3, 4, 5, 4, 3, 2, 1, 0}) frames.push_back(panning.frame(index));
  const std::vector<Query> queries{{"a", {0, 140, 60}}};
  const Track result = track(*backend_, numbered(frames), queries, kRobust).front();
  for (int frame = 0; frame <= 10; ++frame)
    EXPECT_EQ(result.at(frame)->visible, frame < 3 || frame > 7) << frame;
  EXPECT_LT(distance(*result.at(10), queries[0].at), 0.1F);
}

TEST_P(RobustTracker, SearchesForAPointThatReturnsFarAway) {
  const MovingTexture jumped{{320, 240}, 110, -45};
  std::vector<Frame> frames(20, jumped.frame(1));
  frames[0] = frames[1] = jumped.frame(0);
  frames[2] = frames[3] = grey_frame(Image<std::uint8_t>(jumped.size));
  const std::vector<Query> queries{{"a", {0, 100, 150}}};
  const Track result = track(*backend_, numbered(frames), queries, kRobust).front();
  EXPECT_FALSE(result.at(3)->visible);
  EXPECT_TRUE(result.at(19)->visible);
  EXPECT_LT(distance(*result.at(19), jumped.moved(queries[0].at, 1)), 0.1F);
}

TEST_P(RobustTracker, FollowsAPointThroughFadingLight) {
  std::vector<Frame> frames = texture_.frames(9);
  for (int i = 0; i < 9; ++i) {
    frames[i] = repainted(frames[i], [&](int x, int y) { return frames[i].y.at(x, y) * (1 - 0.06F * i); });
  }
  const std::vector<Query> queries{{"a", {0, 70, 60}}};
  const Track result = track(*backend_, numbered(frames), queries, kRobust).front();
  EXPECT_TRUE(result.at(8)->visible);
  EXPECT_LT(distance(*result.at(8), texture_.moved(queries[0].at, 8)), 0.15F);
}

TEST_P(RobustTracker, StaysOnAThinFastThingWhoseLookKeepsChanging) {
  // A dark disc with a new texture on every frame, in front of a still, bright one.
  const Frame behind = texture_.frame(0);
  const std::vector<std::uint8_t> chroma(texture_.size.area(), 128);
  const auto centre = [](int frame) { return Anchor{frame, 30.0F + 13 * frame, 60.0F + 2 * frame}; };
  std::vector<Frame> frames;
  for (int i = 0; i < 8; ++i) {
    const Frame fur = MovingTexture{texture_.size, 0, 0, static_cast<unsigned>(i + 2)}.frame(0);
    frames.push_back(repainted(behind, [&](int x, int y) {
      const bool is_on = distance({x + 0.5F, y + 0.5F}, centre(i)) < 6;
      return is_on ? fur.y.at(x, y) / 4 : 100 + behind.y.at(x, y) / 2;
    }));
    // Chroma is subsampled on every other frame only, as in a folder of mixed pictures.
    Frame& frame = frames.back();
    frame.chroma_shift_x = frame.chroma_shift_y = i % 2;
    frame.u = frame.v = {chroma.data(), 160 >> (i % 2), 120 >> (i % 2), 160};
  }
  const std::vector<Query> queries{{"on", centre(0)}, {"behind", {0, 100, 25}}};
  const std::vector<Track> tracks = track(*backend_, numbered(frames), queries, kRobust);
  for (int frame = 0; frame < 8; ++frame) {
    EXPECT_TRUE(tracks[0].at(frame)->visible) << frame;
    EXPECT_LT(distance(*tracks[0].at(frame), centre(frame)), 3) << frame;
    EXPECT_LT(distance(*tracks[1].at(frame), queries[1].at), 0.2F) << frame;
  }
}

TEST_P(RobustTracker, ATrackDependsOnNoOtherPointChunkOrThreadCount) {
  const std::vector<Frame> frames = CrossingBar{{{112, 80}}, 40, 20}.frames(8);
  std::vector<Query> queries = scattered_queries(frames[0].size(), 23, 0);
  for (std::size_t i = 0; i < queries.size(); ++i) queries[i].at.frame = static_cast<int>(i % 8);
  const std::vector<Track> together = track(*backend_, frames, queries, kRobust);
  for (const int chunk : {1, 5, 1000}) {
    EXPECT_EQ(track(*backend_, frames, queries, {kRobust.method, chunk}, chunk % 3 + 1), together) << chunk;
  }
  // Alone, a point's passes begin on its own frame.
  for (const std::size_t alone : {0, 1, 2, 11, 20, 15}) {
    EXPECT_EQ(track(*backend_, frames, {&queries[alone], 1}, kRobust).front(), together[alone]) << alone;
  }
}

TEST_P(RobustTracker, StaysFiniteOnFlatAndTinyPictures) {
  for (const Size size : {Size{1, 1}, Size{2, 2}, Size{3, 50}, Size{5000, 1}, Size{64, 41}}) {
    const Frame flat = grey_frame(Image<std::uint8_t>(size));
    const Frame busy = repainted(flat, [](int x, int y) { return (x * x + y) % 3 * 127; });
    const std::vector<Query> queries{{"corner", {0, static_cast<float>(size.width), 0}},
                                     {"in", {1, 0.5F, 0.5F}},
                                     {"busy", {3, 0, static_cast<float>(size.height)}}};
    const std::vector<Frame> frames = numbered({flat, flat, MovingTexture{size}.frame(0), busy, flat, busy});
    const std::vector<Track> tracks = track(*backend_, frames, queries, kRobust);
    for (const Track& result : tracks) {
      for (int frame = 0; frame < 6; ++frame) {
        ASSERT_NE(result.at(frame), nullptr);
        EXPECT_TRUE(std::isfinite(result.at(frame)->x + result.at(frame)->y + result.at(frame)->confidence));
      }
    }
    EXPECT_EQ(tracks[0].at(1)->x, tracks[0].at(0)->x);
    EXPECT_TRUE(tracks[0].at(1)->visible);
  }
}

// The clips with the most occlusion, and an animal; all would take long on a device that is emulated.
class RobustTrackerOnDevice : public test::OnEachDevice {};
RUN_ON_DEVICES(RobustTrackerOnDevice, "opencl", "cuda");

TEST_P(RobustTrackerOnDevice, AgreesWithTheCpuOnRealClips) {
  SKIP_WITHOUT_REAL_DATA();
  const int frames = is_standin() ? 6 : INT_MAX;
  for (const char* clip : {"tracks/holo_table", "tracks/synth_coffee", "deforming/cows"}) {
    EXPECT_NEAR(jaccard_on_real_clip(*backend_, clip, kRobust.method, frames),
                jaccard_on_real_clip(*machine_devices().open("cpu"), clip, kRobust.method, frames), 1)
        << clip;
  }
}

TEST(RobustTrackerOnOpenCl, MorePointsCompileNothingAndMoreFramesAllocateNothing) {
  test::DeviceWatch watch;
  const auto backend = make_device_backend(test::watched_opencl_device(watch), machine_devices().methods());
  const CrossingBar scene{{{96, 64}}, 40, 20};
  track(*backend, scene.frames(2), scattered_queries(scene.behind.size, 3, 5), kRobust);
  const int loads = watch.loads;
  const std::vector<Query> more = scattered_queries(scene.behind.size, 70, 5);
  track(*backend, scene.frames(2), more, kRobust);
  const int allocations = watch.allocations;
  track(*backend, scene.frames(8), more, kRobust);
  EXPECT_EQ(watch.loads, loads);
  EXPECT_EQ(watch.allocations, allocations);
}

TEST(RobustTrackerOnCpu, BeatsOpenCvOnEveryRealClip) {
  SKIP_WITHOUT_REAL_DATA();
  const std::pair<const char*, double> opencv[] = {{"tracks/box_planar", 61.8},
                                                   {"tracks/desk_rgbd", 81.5},
                                                   {"tracks/holo_table", 25.3},
                                                   {"tracks/synth_coffee", 40.5}};
  double sum = 0;
  for (const auto& [clip, peer] : opencv) {
    const double jaccard = jaccard_on_real_clip(*machine_devices().open("cpu"), clip, kRobust.method);
    EXPECT_GT(jaccard, peer) << clip;
    sum += jaccard;
  }
  EXPECT_GE(sum / 4, 79);
}

TEST(RobustTrackerOnCpu, KeepsPointsOnRealAnimals) {
  SKIP_WITHOUT_REAL_DATA();
  double sum = 0;
  for (const std::string clip : {"horsejump_high", "dog", "bear", "cows"})
    sum += jaccard_on_real_clip(*machine_devices().open("cpu"), "deforming/" + clip, kRobust.method);
  EXPECT_GE(sum / 4, 23);
}

TEST(RobustTrackerOnCpu, BeatsTheFastMethodOnTheSampleScene) {
  const Scene scene({.size = {384, 216}, .frames = 60, .seed = 31});
  const FrameRange range{0, scene.settings().frames};
  ThreadPool pool;
  std::vector<Frame> frames;
  for (int frame = 0; frame < range.end; ++frame) {
    Image<Rgb> picture(scene.settings().size);
    scene.render(frame, picture.view(), pool);
    frames.push_back(rgb_frame(std::move(picture)));
  }
  std::vector<Query> queries;
  std::vector<NamedTrack> truth;
  for (const SceneQuery& query : scene.queries(48)) {
    queries.push_back({std::to_string(queries.size()), {query.frame, query.x, query.y}});
    truth.push_back({queries.back().id, Track(range)});
    for (int frame = 0; frame < range.end; ++frame) {
      const SceneTruth place = scene.locate(query, frame);
      truth.back().track.set(frame, {place.x, place.y, 1, place.visible});
    }
  }
  const auto jaccard = [&](TrackMethod method) {
    const std::vector<Track> tracks =
        track(*machine_devices().open("cpu"), numbered(frames), queries, {method});
    return score_tracks(queries, pointers_to(tracks), truth, scene.settings().size, range)
        .metrics->average_jaccard;
  };
  const double robust = jaccard(TrackMethod::robust);
  EXPECT_GT(robust, 0.93);
  EXPECT_GT(robust, jaccard(TrackMethod::fast) + 0.03);
}

TEST(RobustTrackerOnCpu, EveryVectorWidthAgrees) {
  const std::vector<Frame> frames = CrossingBar{{{161, 123}}, 60, 45}.frames(7);
  const std::vector<Query> queries = scattered_queries(frames[0].size(), 20, 20);
  const auto backend = machine_devices().open("cpu");
  const std::vector<Track> widest = track(*backend, frames, queries, kRobust);
  for (const SimdLevel level : {SimdLevel::baseline, SimdLevel::sse4, SimdLevel::avx2, SimdLevel::avx512}) {
    limit_simd_level(level);
    const std::vector<Track> tracks = track(*backend, frames, queries, kRobust);
    for (std::size_t i = 0; i < queries.size(); ++i) {
      EXPECT_TRUE(tracks[i].at(6)->visible) << simd_level_name(level);
      EXPECT_LT(distance(*tracks[i].at(6), {6, widest[i].at(6)->x, widest[i].at(6)->y}), 0.05F)
          << simd_level_name(level);
    }
  }
}

}  // namespace
}  // namespace phaselens
