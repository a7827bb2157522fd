#include <filesystem>

#include "tests/support/model_fixture.h"

namespace phaselens::test {
namespace {

// Twice as wide as the networks' picture, and three times as high.
constexpr Size kSize{128, 96};

std::string replaced(std::string text, std::string_view old, std::string_view with) {
  for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += with.size())
    text.replace(at, old.size(), with);
  return text;
}

class TrackerAdapter : public WithNetworks {
 protected:
  struct Point {
    int frame;
    float x;
    float y;
  };

  PlainCsv track(const std::string& net, const std::vector<float>& levels,
                 std::vector<std::string> flags = {}) {
    std::string queries = "id,frame,x,y\n";
    for (std::size_t id = 0; id < kPoints.size(); ++id)
      queries += fmt::format("{},{},{},{}\n", id, kPoints[id].frame, kPoints[id].x, kPoints[id].y);
    flags.insert(flags.begin(), {"track", greys(kSize, levels), "--model", net, "--queries",
                                 folder_.write("queries.csv", queries), "--out", folder_ / "tracks.csv"});
    succeed(flags);
    PlainCsv tracks(folder_ / "tracks.csv");
    EXPECT_EQ(tracks.rows.size(), kPoints.size() * levels.size());
    return tracks;
  }

  // Calls check(point, frame, row) for each row.
  template <class Check>
  static void for_rows(const PlainCsv& tracks, const Check& check) {
    for (std::size_t row = 0; row < tracks.rows.size(); ++row) {
      SCOPED_TRACE(fmt::format("point {}, frame {}", tracks.text(row, "id"), tracks.text(row, "frame")));
      check(kPoints.at(static_cast<std::size_t>(tracks.number(row, "id"))),
            static_cast<int>(tracks.number(row, "frame")), row);
    }
  }

  static void expect_drift(const PlainCsv& tracks, int hidden_frame) {
    for_rows(tracks, [&](const Point& point, int frame, std::size_t row) {
      EXPECT_NEAR(tracks.number(row, "x"), point.x + 4 * (frame - point.frame), 0.01);
      EXPECT_NEAR(tracks.number(row, "y"), point.y - 3 * (frame - point.frame), 0.01);
      EXPECT_EQ(tracks.number(row, "visible"), frame != hidden_frame);
    });
  }

  // Just either side of the middle of -1 to 1.
  static std::vector<float> dark_on(int frame) {
    std::vector<float> levels(11, 135);
    levels[frame] = 120;
    return levels;
  }

  static constexpr std::array<Point, 5> kPoints{
      {{0, 10, 80}, {0, 20.5, 70}, {4, 60, 50}, {10, 100, 20}, {6, 40, 33}}};
};

TEST_F(TrackerAdapter, ScalesQueriesAndTracksInBothDirections) {
  expect_drift(track(model(kDriftingTracker), dark_on(2)), 2);
}

TEST_F(TrackerAdapter, PadsAndChunksQueriesAndHandsPointsOnBetweenWindows) {
  const std::string fixed = replaced(replaced(kDriftingTracker, " N,", " 2,"), " T", " 8");
  expect_drift(track(model(fixed), dark_on(7)), 7);
  expect_drift(track(model(kDriftingTracker, R"({"frames": 4})"), dark_on(5), {"--chunk", "3"}), 5);
}

// Here a point moves by how much brighter a frame is than its query's, so only that very frame gives the
// answer.
TEST_F(TrackerAdapter, FindsAPointAgainThatWasHiddenForAWholeWindow) {
  const std::string graph = replaced(kDriftingTracker, "since = Sub (times, t)",
                                     "at = Cast <to = 7> (t)  means = ReduceMean <axes = [0], keepdims = 0> "
                                     "(mean)  own = Gather (means, at)  "
                                     "since = Sub (mean, own)");
  const std::vector<float> levels{140, 20, 30, 40, 180, 50, 200, 60, 70, 80, 250, 160, 150};
  const PlainCsv tracks = track(model(replaced(graph, " T", " 3")), levels);
  for_rows(tracks, [&](const Point& point, int frame, std::size_t row) {
    EXPECT_NEAR(tracks.number(row, "x"), point.x + 4 * (levels[frame] - levels[point.frame]) / 127.5, 0.01);
    EXPECT_EQ(tracks.number(row, "visible"), levels[frame] > 128);
  });
}

TEST_F(TrackerAdapter, AnUncertainPointIsHidden) {
  std::string tapir =
      replaced(kDriftingTracker, "occlusion)\n", "occlusion, float[1, N, T] expected_dist)\n");
  tapir = replaced(tapir, "  occlusion = ", "  expected_dist = Identity (since)\n  occlusion = ");
  const PlainCsv tracks = track(model(tapir), std::vector<float>(11, 255));
  for_rows(tracks, [&](const Point& point, int frame, std::size_t row) {
    if (frame == point.frame) return;
    EXPECT_NEAR(tracks.number(row, "confidence"), 1 / (1 + std::exp(frame - point.frame)), 0.002);
    EXPECT_EQ(tracks.number(row, "visible"), frame < point.frame);
  });
}

// The state counts each point's frames so far, and moves it that far to the right. The points' axis is
// second.
TEST_F(TrackerAdapter, AnOnlineTrackerCarriesEachPointsOwnState) {
  const std::string net =
      model(R"(step (float[1, 1, 32, 64, 3] video, float[1, 2, 2] places, float[3, 2, 1] age)
      => (float[1, 2, 1, 2] tracks, float[1, 2, 1] occlusion, float[3, 2, 1] new_age)
      <int64[1] two = {2}, float[2] speed = {1, 0}, float one = {1}, float zero = {0}, float steep = {-100}> {
    new_age = Add (age, one)
    ages = ReduceMean <axes = [0]> (age)
    moved = Mul (ages, speed)
    now = Add (places, moved)
    tracks = Unsqueeze (now, two)
    mean = ReduceMean <keepdims = 0> (video)
    logit = Mul (mean, steep)
    spread = Mul (ages, zero)
    occlusion = Add (spread, logit)
  })",
            R"({"point_axis": 1})");
  EXPECT_TRUE(mentions(refusal({"track", greys(kSize, {0, 0}), "--grid", "1", "--model", net}),
                       {"net_encoder.onnx is missing"}));
  model(R"(encode (float[1, 1, 32, 64, 3] video, float[1, 2, 3] query_points) => (float[1, 2, 2] places) {
    t, y, x = Split <axis = 2> (query_points)
    places = Concat <axis = 2> (x, y)
  })",
        {}, "net_encoder");
  const PlainCsv tracks = track(net, dark_on(2));
  for_rows(tracks, [&](const Point& point, int frame, std::size_t row) {
    EXPECT_NEAR(tracks.number(row, "x"), point.x + 2 * std::abs(frame - point.frame), 0.01);
    EXPECT_NEAR(tracks.number(row, "y"), point.y, 0.01);
    EXPECT_EQ(tracks.number(row, "visible"), frame != 2);
  });
}

TEST_F(TrackerAdapter, ARecordingRunsAgainAfterItsNetworkHasMoved) {
  track(model(kDriftingTracker), dark_on(2), {"--record", folder_ / "run.phaselens"});
  EXPECT_TRUE(mentions(run_phaselens({"report", folder_ / "run.phaselens"}).out, {"ReduceMean"}));
  std::filesystem::rename(folder_ / "net.onnx", folder_ / "moved.onnx");
  succeed({"run", folder_ / "run.phaselens", "--out", folder_ / "again.csv"});
  expect_drift(PlainCsv(folder_ / "again.csv"), 2);
}

}  // namespace
}  // namespace phaselens::test
