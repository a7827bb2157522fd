#include "core/base/track_edits.h"

#include <gtest/gtest.h>

#include <random>

#include "core/base/track_measures.h"

namespace phaselens {
namespace {

TEST(TrackEdits, TheLatestMarkOnEachFrameHolds) {
  constexpr int kFrames = 24;
  std::mt19937 random(5);
  Track tracked({0, kFrames});
  for (int frame = 0; frame < kFrames; ++frame) tracked.set(frame, {1, 2, 0.75F, frame % 2});
  TrackEdits edits;
  std::array<std::optional<bool>, kFrames> latest;
  for (int round = 0; round < 500; ++round) {
    const FrameRange frames{static_cast<int>(random() % kFrames), static_cast<int>(random() % (kFrames + 1))};
    const auto verdict = std::array<std::optional<bool>, 3>{std::nullopt, false, true}[random() % 3];
    edits.mark(frames, verdict);
    const Track edited = edits.apply(tracked);
    for (int frame = 0; frame < kFrames; ++frame) {
      if (frames.contains(frame)) latest[frame] = verdict;
      ASSERT_EQ(*edited.at(frame), (TrackSample{1, 2, latest[frame] == false ? 0 : 0.75F,
                                                latest[frame].value_or(frame % 2 == 1)}));
    }
  }
  edits.mark({0, kFrames}, false);
  EXPECT_EQ(edits.marks.size(), 1U);
  edits.mark({0, kFrames}, std::nullopt);
  EXPECT_EQ(edits, TrackEdits());
}

TEST(TrackGauge, MeasuresVisibleStepsByTheirOwnTimes) {
  // Pixels are twice as wide as high, and a metre is 10 high. Each step is 0.3 m across and 0.4 m down.
  const std::array seconds{0.0, 0.5, 1.5, 2.0, 2.5, 2.75};
  const TrackGauge gauge{LengthScale::from_known({0, 0, 0}, {0, 15, 40}, 2, 5, "m"),
                         [&](int frame) { return seconds.at(frame); }};
  Track moving({0, 6});
  Track still({0, 6});
  for (int frame = 0; frame < 6; ++frame) {
    moving.set(frame,
               frame == 3 ? TrackSample{900, 900, 0, 0} : TrackSample{1.5F * frame, 4.0F * frame, 1, 1});
    still.set(frame, {0, 0, 1, 1});
  }
  const Travel travel = gauge.travel(moving, {0, 6});
  EXPECT_NEAR(travel.length, 1.5, 1e-6);
  EXPECT_NEAR(travel.seconds, 1.75, 1e-9);
  EXPECT_NEAR(gauge.speed(moving, 1).value(), 1 / 1.5, 1e-6);
  EXPECT_NEAR(gauge.speed(moving, 4).value(), 2, 1e-6);
  EXPECT_NEAR(gauge.distance(moving, still, 4).value(), 2, 1e-6);
  EXPECT_FALSE(gauge.speed(moving, 3) || gauge.distance(moving, still, 3));
  EXPECT_FALSE((TrackGauge{gauge.scale, {}}.travel(moving, {0, 6}).speed()));
}

}  // namespace
}  // namespace phaselens
