#include "app/operators.h"
#include "core/base/simd.h"
#include "core/sample/moving_texture.h"
#include "tests/support/devices.h"
#include "tests/support/tracking.h"

namespace phaselens {
namespace {

using test::distance;
using test::jaccard_on_real_clip;
using test::track;

double mean_jaccard(Backend& backend, TrackMethod method, int most_frames) {
  double sum = 0;
  for (const char* name :
       {"tracks/box_planar", "tracks/desk_rgbd", "tracks/holo_table", "tracks/synth_coffee"}) {
    sum += jaccard_on_real_clip(backend, name, method, most_frames);
  }
  return sum / 4;
}

class FastTracker : public test::OnEachDevice {
 protected:
  static constexpr TrackSettings kFast{TrackMethod::fast};
  const MovingTexture texture_{{160, 120}};
};
RUN_ON_EACH_DEVICE(FastTracker);

TEST_P(FastTracker, FollowsSubPixelMotionForwardsAndBackwards) {
  const std::vector<Query> queries{{"a", {4, 80.25F, 60.75F}}};
  const Track result = track(*backend_, texture_.frames(9), queries, kFast).front();
  EXPECT_EQ(*result.at(4), (TrackSample{80.25F, 60.75F, 1, 1}));
  for (int frame = 0; frame < 9; ++frame) {
    EXPECT_LT(distance(*result.at(frame), texture_.moved(queries[0].at, frame)), 0.1F) << frame;
    EXPECT_GT(result.at(frame)->confidence, 0.8F) << frame;
  }
}

TEST_P(FastTracker, FollowsMotionWiderThanItsWindow) {
  const MovingTexture quick{{320, 240}, 19.3F, -11.6F};
  const std::vector<Query> queries{{"a", {0, 120, 150}}};
  const Track result = track(*backend_, quick.frames(3), queries, kFast).front();
  EXPECT_TRUE(result.at(2)->visible);
  EXPECT_LT(distance(*result.at(2), quick.moved(queries[0].at, 2)), 0.1F);
}

TEST_P(FastTracker, HidesAPointThatLeavesOrIsCovered) {
  std::vector<Frame> frames = texture_.frames(8);
  const std::vector<Query> queries{{"leaves", {0, 155, 60}}, {"covered", {0, 60, 60}}};
  frames[6] = frames[7] = MovingTexture{.size = texture_.size, .seed = 9}.frame(0);
  const std::vector<Track> tracks = track(*backend_, frames, queries, kFast);
  EXPECT_FALSE(tracks[0].at(5)->visible);
  EXPECT_TRUE(tracks[1].at(5)->visible);
  EXPECT_FALSE(tracks[1].at(7)->visible);
  EXPECT_EQ(tracks[1].at(7)->confidence, 0);
}

TEST_P(FastTracker, ATrackDependsOnNoOtherPointChunkOrThreadCount) {
  const std::vector<Frame> frames = texture_.frames(7);
  std::vector<Query> queries = scattered_queries(texture_.size, 37, 0);
  for (std::size_t i = 0; i < queries.size(); ++i) queries[i].at.frame = static_cast<int>(i % 7);
  const std::vector<Track> together = track(*backend_, frames, queries, kFast);
  for (const int chunk : {1, 5, 1000}) {
    EXPECT_EQ(track(*backend_, frames, queries, {kFast.method, chunk}, chunk % 3 + 1), together) << chunk;
  }
  for (const std::size_t alone : {0, 3, 20}) {
    EXPECT_EQ(track(*backend_, frames, {&queries[alone], 1}, kFast).front(), together[alone]) << alone;
  }
}

TEST_P(FastTracker, StaysFiniteOnFlatAndTinyPictures) {
  for (const Size size : {Size{1, 1}, Size{3, 50}, Size{64, 41}}) {
    const Frame flat = grey_frame(Image<std::uint8_t>(size));
    const std::vector<Query> queries{{"corner", {0, static_cast<float>(size.width), 0}},
                                     {"in", {1, 0.5F, 0.5F}}};
    for (const Track& result : track(*backend_, {flat, flat, MovingTexture{size}.frame(0)}, queries, kFast)) {
      EXPECT_TRUE(std::isfinite(result.at(2)->x + result.at(2)->y + result.at(2)->confidence));
      EXPECT_EQ(result.at(0)->x, result.at(1)->x);
    }
  }
}

TEST_P(FastTracker, BeatsOpenCvOnRealClipsAndAgreesWithTheCpu) {
  SKIP_WITHOUT_REAL_DATA();
  const int frames = is_standin() ? 12 : INT_MAX;
  const double jaccard = mean_jaccard(*backend_, kFast.method, frames);
  EXPECT_GE(jaccard, 53);
  if (backend_->info().has_queues()) {
    EXPECT_NEAR(jaccard, mean_jaccard(*machine_devices().open("cpu"), kFast.method, frames), 1);
  }
}

TEST(FastTrackerOnCpu, EveryVectorWidthAgrees) {
  const MovingTexture texture{{161, 123}};
  const std::vector<Query> queries = scattered_queries(texture.size, 20, 12);
  const auto backend = machine_devices().open("cpu");
  const std::vector<Track> widest = track(*backend, texture.frames(3), queries, {TrackMethod::fast});
  for (const SimdLevel level : {SimdLevel::baseline, SimdLevel::sse4, SimdLevel::avx2, SimdLevel::avx512}) {
    limit_simd_level(level);
    const std::vector<Track> tracks = track(*backend, texture.frames(3), queries, {TrackMethod::fast});
    for (std::size_t i = 0; i < queries.size(); ++i) {
      EXPECT_LT(distance(*tracks[i].at(2), {2, widest[i].at(2)->x, widest[i].at(2)->y}), 0.02F)
          << simd_level_name(level);
    }
  }
}

}  // namespace
}  // namespace phaselens
