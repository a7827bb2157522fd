#include <gtest/gtest.h>

#include "core/base/track_measures.h"
#include "core/media/texture_clip.h"
#include "core/ops/track/compute/leg_blend.h"
#include "tests/support/running.h"
#include "tests/support/tracking.h"

namespace phaselens {
namespace {

TEST(Corrections, ATrackPassesThroughEachWithoutAJump) {
  const MovingTexture texture{{160, 120}};
  Query query{"a", {6, 80, 60}};
  const Anchor later = texture.moved(query.at, 16);
  const Anchor earlier = texture.moved(query.at, 2);
  query.place({16, later.x + 5, later.y});
  query.place({2, earlier.x, earlier.y - 2});
  query.place(texture.moved(query.corrections.back(), 17));
  const std::array queries{Query{"other", {9, 50, 50}, {{12, 90, 70}}}, query};
  const auto backend = machine_devices().open("cpu");
  const Track track = test::track(*backend, texture.frames(20), queries, {}).back();

  for (const Anchor& anchor : {query.at, query.corrections[0], query.corrections[1], query.corrections[2]})
    EXPECT_EQ(*track.at(anchor.frame), (TrackSample{anchor.x, anchor.y, 1, 1}));
  const auto offset = [&](int frame) { return track.at(frame)->x - texture.moved(query.at, frame).x; };
  for (int frame = 6; frame < 16; ++frame) EXPECT_NEAR(offset(frame + 1) - offset(frame), 0.5, 0.55) << frame;
  EXPECT_NEAR(offset(11), 2.5, 0.5);
  EXPECT_LT(test::distance(*track.at(19), texture.moved(query.corrections[2], 19)), 0.3);
  EXPECT_LT(test::distance(*track.at(0), texture.moved(query.corrections[0], 0)), 0.3);
  EXPECT_EQ(test::track(*backend, texture.frames(20), {&query, 1}, {}).front(), track);
}

TEST(Corrections, TheLegThatArrivesIsTrustedOverOneThatWentAstray) {
  std::vector<TrackSample> right(11);
  for (int i = 0; i < 11; ++i) right[i] = {10.0F * i, 0.3F * i * i, 1, 1};
  for (const int visible : {0, 1}) {
    std::vector<TrackSample> astray = right;
    for (int i = 3; i < 11; ++i) astray[i] = {20, 90, static_cast<float>(visible), visible};
    const std::vector<TrackSample> blended = blend_legs(astray, right);
    for (int i = 0; i < 11; ++i) {
      EXPECT_LT(test::distance(blended[i], {0, right[i].x, right[i].y}), 1) << i;
      EXPECT_EQ(blended[i].visible, 1);
    }
  }
}

TEST(Corrections, WhatNeitherLegSeesIsHiddenAndLiesBetweenItsSightings) {
  const std::vector<TrackSample> onward{
      {0, 0, 1, 1}, {1, 0, 1, 1}, {70, 70, 0, 0}, {70, 70, 0, 0}, {70, 70, 0, 0}};
  const std::vector<TrackSample> backward{
      {50, 9, 0, 0}, {50, 9, 0, 0}, {50, 9, 0, 0}, {3, 0, 1, 1}, {4, 0, 1, 1}};
  EXPECT_EQ(blend_legs(onward, backward)[2], (TrackSample{2, 0, 0, 0}));
}

TEST(Corrections, OneFrameInEightLiftsAHardClip) {
  SKIP_WITHOUT_REAL_DATA();
  const std::string folder = test::real_data("tracks/holo_table/");
  const auto clip = open_clip(folder + "video.mp4");
  const ClipInfo& info = clip->info();
  const std::vector<NamedTrack> truth = read_tracks(folder + "truth.csv", info).points;
  std::vector<Query> queries = read_queries(folder + "queries.csv", info, info.all_frames()).points;
  const std::vector<const NamedTrack*> partners = pair_by_id(queries, truth);
  for (std::size_t i = 0; i < queries.size(); ++i) {
    for (int frame = queries[i].at.frame + 8; frame < info.frames; frame += 8) {
      if (const TrackSample* seen = visible_at(partners[i]->track, frame))
        queries[i].place({frame, seen->x, seen->y});
    }
  }
  Recorder recorder;
  const std::vector<Track> tracks = track_queries(*clip->make_reader(0), *machine_devices().open("cpu"),
                                                  queries, info.all_frames(), {}, {}, recorder);
  // The frames of corrections are not scored.
  const double jaccard = 100 * score_tracks(queries, pointers_to(tracks), truth, info.size, info.all_frames())
                                   .metrics->average_jaccard;
  RecordProperty("average_jaccard", std::to_string(jaccard));
  EXPECT_GE(jaccard, 65);
}

}  // namespace
}  // namespace phaselens
