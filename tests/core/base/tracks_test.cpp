#include "core/base/tracks.h"

#include "core/ops/track/compute/track_metrics.h"
#include "core/ops/track/task/track_drawing.h"
#include "tests/support/expect_error.h"

namespace phaselens {
namespace {

Track track_of(const std::vector<TrackSample>& samples) {
  Track track;
  for (int frame = 0; frame < std::ssize(samples); ++frame) track.set(frame, samples[frame]);
  return track;
}

TEST(TrackMetrics, FollowTapVidOnAWorkedExample) {
  // At 512 wide an error of 6 is 3, which passes three of the five thresholds.
  const Track truth =
      track_of({{0, 0, 1, 1}, {10, 0, 1, 1}, {10, 0, 1, 1}, {10, 0, 1, 1}, {10, 0, 1, 0}, {9, 9, 1, 1}});
  const Track track = track_of({{99, 99, 1, 0}, {10, 0, 1, 1}, {16, 0, 1, 1}, {10, 0, 0, 0}, {10, 0, 1, 1}});
  TrackScorer scorer({512, 256}, {0, 6});
  EXPECT_FALSE(scorer.metrics());
  scorer.add(0, track, truth);
  const TrackMetrics metrics = scorer.metrics().value();
  EXPECT_EQ(metrics.scored_rows, 5);
  EXPECT_NEAR(metrics.occlusion_accuracy, 2.0 / 5, 1e-12);
  EXPECT_NEAR(metrics.points_within, (2 * 2.0 / 4 + 3 * 3.0 / 4) / 5, 1e-12);
  EXPECT_NEAR(metrics.average_jaccard, (2 * 1.0 / 6 + 3 * 2.0 / 5) / 5, 1e-12);
}

TEST(Tracks, TheNextWeakFrameIsWhereThingsGetWorse) {
  const Track track =
      track_of({{0, 0, 1, 1}, {0, 0, 0.3F, 1}, {0, 0, 0.2F, 1}, {0, 0, 0, 0}, {0, 0, 0, 0}, {0, 0, 1, 1}});
  EXPECT_EQ(next_weak_frame(track, 0, 1), 1);
  EXPECT_EQ(next_weak_frame(track, 1, 1), 3);
  EXPECT_EQ(next_weak_frame(track, 3, 1), std::nullopt);
  EXPECT_EQ(next_weak_frame(track, 5, -1), 3);
}

TEST(Tracks, AGridFillsItsRegionEvenly) {
  EXPECT_EQ(grid_anchors({10, 20, 40, 8}, 2, 5),
            (std::vector<Anchor>{{5, 20, 22}, {5, 40, 22}, {5, 20, 26}, {5, 40, 26}}));
}

TEST(Tracks, TooManyForMemoryAreRefusedBeforeAnyIsMade) {
  EXPECT_TRUE(
      test::fails_with([] { empty_tracks(1'000'000, {0, 10'000'000}); }, {"1000000 points", "memory"}));
}

TEST(TrackDrawing, MarkersAreFilledOrHollowAndTrailsFade) {
  std::vector<TrackSample> path(20);
  for (int frame = 0; frame < 20; ++frame) path[frame] = {10.5F + 4 * frame, 50.5F, 1, 1};
  const Track moving = track_of(path);
  const Track hidden = track_of(std::vector<TrackSample>(20, {20.5F, 80.5F, 0, 0}));
  const Rgb red{255, 0, 0};
  Image<Rgb> picture({100, 100});
  draw_tracks(picture.view(), 19, std::vector<DrawnTrack>{{&moving, red}, {&hidden, red}}, {});
  const ImageView<Rgb> drawn = picture.view();
  EXPECT_EQ(drawn.at(86, 50), red);
  EXPECT_GT(drawn.at(72, 50).r, drawn.at(20, 50).r);
  EXPECT_GT(drawn.at(20, 50).r, 0);
  EXPECT_EQ(drawn.at(20, 80), Rgb{});
  EXPECT_EQ(drawn.at(24, 80), red);
}

TEST(TrackDrawing, WildPositionsDrawNothing) {
  const float unknown = std::numeric_limits<float>::quiet_NaN();
  const Track wild = track_of({{1e30F, -1e30F, 1, 1}, {unknown, unknown, 1, 1}, {-30, -30, 1, 1}});
  Image<Rgb> picture({8, 8});
  for (int frame = 0; frame < 3; ++frame)
    draw_tracks(picture.view(), frame, std::vector<DrawnTrack>{{&wild, {9, 9, 9}}}, {});
  EXPECT_EQ(picture.pixels(), std::vector<Rgb>(64));
}

}  // namespace
}  // namespace phaselens
