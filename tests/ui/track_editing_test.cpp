#include <QAbstractButton>
#include <QColorDialog>
#include <QHeaderView>
#include <filesystem>

#include "core/media/rgb_converter.h"
#include "tests/support/expect_error.h"
#include "tests/ui/track_editing_fixture.h"
#include "ui/model/time_code.h"
#include "ui/panels/points_model.h"
#include "ui/panels/track_plot.h"
#include "ui/style/theme.h"

namespace phaselens::test {
namespace {

TEST_F(TrackEditing, EveryEditIsUndoneRedoneAndSavedWithoutTrackingAgain) {
  add_points({{100, 100}, {150, 60}});
  using State = std::tuple<std::vector<Query>, std::vector<TrackEdits>, Track, Track, LengthScale>;
  const auto state = [&] {
    const ui::PointSet& set = workspace_.points();
    return State{set.queries(), set.edits(), points().at(0).track, points().at(1).track, set.scale()};
  };
  std::vector<State> states{state()};
  const auto remember = [&] {
    EXPECT_NE(state(), states.back()) << states.size();
    states.push_back(state());
  };
  const int last_run = workspace_.log().runs().back().id;
  drag_in_window(in_lane(0, 5), in_lane(1, 12));
  press("H");
  remember();
  for (const ui::PointSet::Point& point : points()) {
    for (const int frame : {4, 5, 12, 13})
      EXPECT_EQ(point.track.at(frame)->visible, frame == 4 || frame == 13);
  }
  go_to(8);
  press("[");
  press("Right");
  press("]");
  press("V");
  remember();
  EXPECT_EQ(points()[1].edits.marks,
            (std::vector<VisibilityMark>{{{5, 8}, false}, {{8, 10}, true}, {{10, 13}, false}}));
  press("Shift+G");
  answer("legs");
  remember();
  click_row(0);
  right_click_and_choose(in_lane(0, 20), "End the track");
  remember();
  EXPECT_TRUE(points()[0].track.at(20) != nullptr && points()[0].track.at(21) == nullptr);
  const Rgb color = points()[0].color;
  right_click_and_choose(picture_.mapTo(&window_, marker_of(0)), "Rename");
  answer("hoof");
  remember();
  EXPECT_EQ(points()[0].color, color);
  press("C");
  auto& colors = dynamic_cast<QColorDialog&>(*QApplication::activeModalWidget());
  colors.setCurrentColor(QColor(10, 20, 30));
  colors.accept();
  remember();
  EXPECT_EQ(points()[0].color, (Rgb{10, 20, 30}));
  press("K");
  drag(on_screen(10, 200), on_screen(110, 200));
  answer("2");
  remember();
  EXPECT_NEAR(workspace_.points().scale().per_x, 0.02, 2e-4);
  press("Ctrl+Shift+G");
  EXPECT_EQ(workspace_.points().selection().size(), 2U);

  for (std::size_t step = states.size() - 1; step-- > 0;) {
    press("Ctrl+Z");
    EXPECT_EQ(state(), states[step]) << step;
  }
  for (std::size_t step = 1; step < states.size(); ++step) {
    press("Ctrl+Y");
    EXPECT_EQ(state(), states[step]) << step;
  }
  EXPECT_EQ(workspace_.log().runs().back().id, last_run);
  choose_file("Ctrl+S", folder_ / "edited.phaselens");
  open(video_);
  open(folder_ / "edited.phaselens");
  EXPECT_EQ(state(), states.back());
  EXPECT_FALSE(window_.isWindowModified());
  click_row(0);
  press("W");
  drag_in_window(in_lane(0, 3), in_lane(0, 15));
  press("U");
  EXPECT_EQ(points()[0].track, std::get<2>(states.front()));
  EXPECT_TRUE(window_.isWindowModified());
}

TEST_F(TrackEditing, ACorrectionIsPlacedMovedAndRemoved) {
  add_points({{100, 100}});
  const Track before = points()[0].track;
  go_to(10);
  right_click_and_choose(picture_.mapTo(&window_, on_screen(140, 130)), "Put the selected point here");
  ASSERT_EQ(points()[0].query.corrections.size(), 1U);
  EXPECT_NEAR(points()[0].track.at(10)->x, 140, 1);
  const TrackSample later = *points()[0].track.at(18);
  drag_in_window(in_lane(0, 10), in_lane(0, 18));
  settle();
  EXPECT_EQ(points()[0].query.corrections, (std::vector<Anchor>{{18, later.x, later.y}}));
  press(",");
  EXPECT_EQ(workspace_.player().playhead(), 0);
  press("X");
  EXPECT_EQ(points()[0].query, (Query{"0", {18, later.x, later.y}}));
  press("Ctrl+Z");
  press(".");
  press("X");
  settle();
  EXPECT_EQ(points()[0].track, before);
}

TEST_F(TrackEditing, ANameIsTypedIntoItsRowAndMustBeItsOwn) {
  add_points({{100, 100}, {150, 60}});
  const auto type_name = [&](const char* name) {
    const QPoint at = rows().visualRect(rows().model()->index(1, 0)).center();
    QTest::mouseDClick(window_.windowHandle(), Qt::LeftButton, {}, rows().viewport()->mapTo(&window_, at));
    for (const char letter : std::string_view(name)) QTest::keyClick(window_.windowHandle(), letter);
    QTest::keyClick(window_.windowHandle(), Qt::Key_Return);
    QApplication::processEvents();
  };
  type_name("hex");
  EXPECT_EQ(points()[1].query.id, "hex");
  EXPECT_FALSE(points()[1].edits.changes_samples());
  type_name("0");
  EXPECT_EQ(points()[1].query.id, "hex");
  EXPECT_TRUE(mentions(text_of("message"), {"Another point is called 0"}));
}

TEST_F(TrackEditing, TheRangeLimitsTrackingPlaybackAndExports) {
  go_to(10);
  press("I");
  go_to(19);
  press("O");
  EXPECT_TRUE(
      find<QAbstractButton>("position").text().startsWith(ui::time_code(workspace_.clip()->seconds_at(19))));
  add_points({{100, 100}});
  for (const int frame : {9, 10, 19, 20})
    EXPECT_EQ(points()[0].track.at(frame) != nullptr, frame == 10 || frame == 19);
  go_to(4);
  add_points({{150, 60}});
  EXPECT_NEAR(points()[1].track.at(15)->x, texture_.moved(points()[1].query.at, 15).x, 0.5);
  choose_file("Ctrl+T", folder_ / "part.csv");
  EXPECT_EQ(PlainCsv(folder_ / "part.csv").sum("frame"), 2 * 145);
  choose_file("Ctrl+Shift+N", folder_ / "part");
  EXPECT_EQ(read_tracks(folder_ / "part.npz", workspace_.clip()->info()).points.at(1).track.frames(),
            (FrameRange{10, 20}));
  choose_file("Ctrl+Shift+V", folder_ / "part.mp4");
  EXPECT_EQ(open_clip(folder_ / "part.mp4")->info().frames, 10);

  ui::Player& player = workspace_.player();
  press("Ctrl+Up");
  EXPECT_EQ(player.speed(), 2);
  int laps = 0;
  FrameRange played;
  QObject listener;
  QObject::connect(&player, &ui::Player::jumped, &listener, [&] { ++laps; });
  QObject::connect(&player, &ui::Player::playhead_moved, &listener,
                   [&] { played = hull(played, {player.playhead(), player.playhead() + 1}); });
  press("Space");
  ASSERT_TRUE(eventually([&] { return laps >= 3; }));
  press("Space");
  EXPECT_EQ(played, (FrameRange{10, 20}));

  choose_file("Ctrl+S", folder_ / "part.phaselens");
  open(video_);
  open(folder_ / "part.phaselens");
  EXPECT_EQ(player.range(), (FrameRange{10, 20}));
  press("Shift+I");
  settle();
  choose_file("Ctrl+T", folder_ / "all.csv");
  EXPECT_EQ(std::ssize(PlainCsv(folder_ / "all.csv").rows), 2 * kFrames);
}

TEST_F(TrackEditing, EachFramesTimeCodeLeadsBackToIt) {
  const ui::Player& player = workspace_.player();
  for (int frame = 0; frame < kFrames; ++frame)
    EXPECT_EQ(ui::find_frame(player, ui::time_code(*player.seconds_at(frame))), frame);
  EXPECT_EQ(ui::time_code(3725.0004), "1:02:05.000");
  for (const char* text : {"30", "-1", "9:00", "soon", ""})
    EXPECT_FALSE(ui::find_frame(player, text)) << text;
}

TEST_F(TrackEditing, SoloFollowAndTrailsShowOnTheScreenAndInTheVideo) {
  add_points({{100.5, 100.5}, {60.5, 180.5}, {310, 30}});
  go_to(28);
  const auto on_screen_at = [&](QPoint place) { return picture_.grab().toImage().pixelColor(place); };
  ASSERT_GT(points()[2].track.at(28)->x, 325);
  EXPECT_EQ(on_screen_at(marker_of(2) + QPoint(4, 0)), ui::theme().canvas);
  const QPoint on_trail = on_screen(points()[0].track.at(22)->x, points()[0].track.at(22)->y);
  const QColor with_trail = on_screen_at(on_trail);
  press("Shift+T");
  answer("2");
  EXPECT_NE(on_screen_at(on_trail), with_trail);
  click_row(0);
  EXPECT_EQ(on_screen_at(marker_of(1)), ui::to_color(points()[1].color));
  press("S");
  EXPECT_NE(on_screen_at(marker_of(1)), ui::to_color(points()[1].color));

  choose_file("Ctrl+Shift+V", folder_ / "solo.mp4");
  RgbConverter converter;
  const auto written = open_clip(folder_ / "solo.mp4");
  const ImageView<Rgb> video = converter.to_rgb(written->make_reader(1)->read(28, {}));
  const QImage screen = picture_.snapshot();
  int unlike = 0;
  for (int y = 0; y < video.height; ++y) {
    for (int x = 0; x < video.width; ++x) {
      const Rgb pixel = video.at(x, y);
      unlike += std::abs(qGray(pixel.r, pixel.g, pixel.b) - qGray(screen.pixel(x, y))) > 50;
    }
  }
  EXPECT_LT(unlike, 5);

  turn_wheel({300, 200}, 5);
  press("Shift+F");
  go_to(3);
  EXPECT_LE((marker_of(0) - picture_.rect().center()).manhattanLength(), 2);
}

TEST_F(TrackEditing, SpeedAndDistanceArePlotted) {
  add_points({{100, 100}, {130, 140}});
  const auto& plot = find<ui::TrackPlot>("track-plot");
  press("Shift+P");
  EXPECT_EQ(plot.graphs().at(0).title, "speed, px/s");
  EXPECT_NEAR(plot.graphs()[0].curves.at(0).value_at(9).value(),
              std::hypot(1.5, 0.5) * workspace_.clip()->info().frames_per_second, 3);
  press("Ctrl+A");
  press("Shift+P");
  press("Shift+P");
  EXPECT_NEAR(plot.graphs().at(0).curves.at(0).value_at(9).value(), 50, 1);
  EXPECT_TRUE(mentions(text_of("measures"), {"Points 0 and 1", "distance"}));
}

TEST_F(TrackEditing, PointsAreSortedByScoreAndTheTruthComesBack) {
  std::string truth = "id,frame,x,y,visible\n";
  for (int id = 0; id < 30; ++id) {
    for (int frame = 0; frame < kFrames; ++frame) {
      const Anchor at = texture_.moved({0, 40 + 6.0F * id, id == 25 && frame > 0 ? 160.0F : 100}, frame);
      truth += QString("%1,%2,%3,%4,1\n").arg(id).arg(frame).arg(at.x).arg(at.y).toStdString();
    }
  }
  choose_file("Ctrl+L", folder_.write("truth.csv", truth));
  const auto is_scored = [&] { return workspace_.reference().scores.scored_points == 30; };
  ASSERT_TRUE(eventually(is_scored));
  click(marker_of(29));
  const auto shows_selected_row = [&] {
    return rows().viewport()->rect().contains(
        rows().visualRect(rows().selectionModel()->selectedRows().at(0)));
  };
  EXPECT_TRUE(shows_selected_row());
  QHeaderView& header = *rows().horizontalHeader();
  click(header, {header.sectionViewportPosition(ui::PointsModel::kScore) + 30, 8});
  const auto cell = [&](int row, int column) { return rows().model()->index(row, column).data().toString(); };
  EXPECT_EQ(cell(0, 0) + ' ' + cell(0, ui::PointsModel::kScore), "25 0.0%");
  EXPECT_EQ(cell(29, ui::PointsModel::kScore), "100.0%");
  EXPECT_TRUE(shows_selected_row());

  go_to(10);
  const QPoint between = marker_of(25) + QPoint(0, qRound(30 * picture_.viewport().zoom()));
  const QImage with_line = picture_.grab(QRect(between - QPoint(2, 0), QSize(5, 1))).toImage();
  choose_file("Ctrl+S", folder_ / "scored.phaselens");
  open(video_);
  go_to(10);
  EXPECT_NE(picture_.grab(QRect(between - QPoint(2, 0), QSize(5, 1))).toImage(), with_line);
  open(folder_ / "scored.phaselens");
  EXPECT_TRUE(eventually(is_scored));
  std::filesystem::remove(folder_ / "truth.csv");
  open(folder_ / "scored.phaselens");
  EXPECT_TRUE(mentions(text_of("message"), {"not scored", "truth.csv"}));
  EXPECT_EQ(points().size(), 30U);
}

}  // namespace
}  // namespace phaselens::test
