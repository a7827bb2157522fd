// Whole jobs on real clips, by mouse and keys alone.

#include <QRegularExpression>

#include "tests/support/expect_error.h"
#include "tests/ui/track_editing_fixture.h"

namespace phaselens::test {
namespace {

using TrackJobs = TrackEditing;

TEST_F(TrackJobs, FivePointsOnAHorseAreCorrectedNamedExportedAndReopened) {
  SKIP_WITHOUT_REAL_DATA();
  const std::string data = real_data("deforming/horsejump_high/");
  choose_file("Ctrl+O", data + "video.mp4");
  const std::vector<NamedTrack> all = read_tracks(data + "truth.csv", workspace_.clip()->info()).points;
  std::vector<Track> truth;
  for (const char* id : {"8", "9", "15", "25", "32"})
    truth.push_back(std::ranges::find(all, id, &NamedTrack::id)->track);
  const auto true_place = [&](int point, int frame) {
    return on_screen(truth[point].at(frame)->x, truth[point].at(frame)->y);
  };
  for (int point = 0; point < 5; ++point) click(true_place(point, 0));
  settle();
  ASSERT_EQ(points().size(), 5U);

  // With solo, a drag cannot catch a neighbour. A point that was lost may be anywhere, and is put back by
  // key.
  press("S");
  for (const int frame : {8, 26, 47}) {
    go_to(frame);
    for (int point = 0; point < 5; ++point) {
      click_row(point);
      const bool can_drag = visible_at(points()[point].track, frame) != nullptr &&
                            (marker_of(point) - true_place(point, frame)).manhattanLength() > 8;
      if (can_drag) {
        drag(marker_of(point), true_place(point, frame));
      } else {
        QTest::mouseMove(window_.windowHandle(), picture_.mapTo(&window_, true_place(point, frame)));
        press("P");
      }
    }
    settle();
  }
  drag_in_window(in_lane(3, 30), in_lane(3, 35));
  click(find<QWidget>("hide"), {10, 10});
  press("F2");
  answer("tail");

  choose_file("Ctrl+T", folder_ / "horse.csv");
  const PlainCsv table(folder_ / "horse.csv");
  ASSERT_EQ(table.rows.size(), 5 * 50U);
  const double screen_pixel = 1 / picture_.viewport().zoom();
  for (int point = 0; point < 5; ++point) {
    const auto miss = [&](int frame) {
      return std::hypot(table.number(50 * point + frame, "x") - truth[point].at(frame)->x,
                        table.number(50 * point + frame, "y") - truth[point].at(frame)->y);
    };
    EXPECT_EQ(table.text(50 * point, "source") + table.text(50 * point + 7, "source"), "querytracked");
    for (const int frame : {8, 26, 47}) {
      EXPECT_EQ(table.text(50 * point + frame, "source"), "user");
      EXPECT_LT(miss(frame), screen_pixel);
    }
    // A frame before a correction. The horse moves 13 to 18 pixels in one.
    EXPECT_LT(miss(7), 10) << point;
  }
  for (int frame = 30; frame <= 35; ++frame)
    EXPECT_EQ(table.text(150 + frame, "id") + table.text(150 + frame, "visible"), "tail0");

  choose_file("Ctrl+S", folder_ / "horse.phaselens");
  choose_file("Ctrl+O", video_);
  ASSERT_TRUE(points().empty());
  choose_file("Ctrl+O", folder_ / "horse.phaselens");
  choose_file("Ctrl+T", folder_ / "again.csv");
  EXPECT_EQ(read_file(folder_ / "again.csv"), read_file(folder_ / "horse.csv"));
}

TEST_F(TrackJobs, ACarsSpeedIsMeasuredInARange) {
  SKIP_WITHOUT_REAL_DATA();
  choose_file("Ctrl+O", real_data("media/fixed_camera_cars_768x432.mp4"));
  go_to(75);
  press("I");
  press("Ctrl+G");
  answer("0:06.8");
  press("O");
  go_to(80);
  click(on_screen(361.8F, 196.2F));
  settle();
  EXPECT_EQ(workspace_.log().shown()->summary.frames, 11);
  press("K");
  drag(on_screen(369, 72), on_screen(378, 333));
  answer("4.5");

  // The dark pixels of its aerial are centred on (376.0, 277.4) and, 0.8 s later, on (352.9, 126.6).
  const double metres_per_pixel = 4.5 / std::hypot(378 - 369, 333 - 72);
  const double expected = std::hypot(376.0 - 352.9, 277.4 - 126.6) * metres_per_pixel / 0.8;
  const QString measures = QString::fromStdString(text_of("measures"));
  EXPECT_TRUE(mentions(measures.toStdString(), {"frames 75 to 85", "0.8000 s", "km/h"}));
  const double shown = QRegularExpression("mean speed ([0-9.]+).m/s").match(measures).captured(1).toDouble();
  EXPECT_NEAR(shown, expected, 0.03 * expected);

  choose_file("Ctrl+Shift+M", folder_ / "car.csv");
  const PlainCsv table(folder_ / "car.csv");
  ASSERT_EQ(table.rows.size(), 11U);
  EXPECT_NEAR(table.number(10, "path") / (table.number(10, "time_s") - table.number(0, "time_s")), shown,
              1e-3);
  EXPECT_NEAR(table.number(5, "speed"), expected, 0.1 * expected);
  EXPECT_EQ(table.text(0, "unit"), "m");
}

}  // namespace
}  // namespace phaselens::test
