#include <QApplication>
#include <QDropEvent>
#include <QMimeData>
#include <QSet>

#include "tests/support/expect_error.h"
#include "tests/support/process.h"
#include "tests/ui/window_fixture.h"
#include "ui/panels/frame_chart.h"
#include "ui/style/theme.h"

namespace phaselens::test {
namespace {

int count_pixels(QWidget& widget, const QColor& color) {
  const QImage image = widget.grab().toImage();
  int count = 0;
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) count += image.pixel(x, y) == color.rgb();
  }
  return count;
}

TEST_F(Window, AClickOnAZoomedPannedPictureIsTrackedChartedAndExported) {
  EXPECT_TRUE(window_.windowTitle().contains("PhaseLens"));
  EXPECT_FALSE(workspace_.player().is_playing());
  auto& chart = find<ui::FrameChart>("wall-share-chart");
  EXPECT_EQ(count_pixels(chart, ui::phase_color(Phase::kernel)), 0);
  press("Shift+Right");
  settle();

  // Worked out by hand: the picture is fitted by height and centred, zoomed about a spot, then dragged.
  const double fitted = picture_.height() / 240.0;
  const QPoint spot(picture_.width() / 2 + 30, 150);
  const QPointF under_spot(160 + (spot.x() - picture_.width() / 2.0) / fitted, spot.y() / fitted);
  turn_wheel(spot, 6);
  drag(spot, spot + QPoint(-70, 40), Qt::RightButton);
  const QPoint target = spot + QPoint(25, -15);
  const QPointF expected = under_spot + QPointF(95, -55) / (fitted * std::pow(1.25, 6));
  const QColor under_target = picture_.grab().toImage().pixelColor(target);
  click(target);
  settle();

  ASSERT_EQ(points().size(), 1U);
  const Anchor at = points()[0].query.at;
  EXPECT_EQ(at.frame, 10);
  EXPECT_NEAR(at.x, expected.x(), 1e-3);
  EXPECT_NEAR(at.y, expected.y(), 1e-3);
  const QPointF sampled = picture_.viewport().to_picture(QPointF(target) + QPointF(0.5, 0.5));
  EXPECT_EQ(under_target, workspace_.player().shown().image.pixelColor(static_cast<int>(sampled.x()),
                                                                       static_cast<int>(sampled.y())));
  EXPECT_EQ(picture_.grab().toImage().pixelColor(target), ui::to_color(points()[0].color));
  EXPECT_EQ(chart.plotted_steps(), kFrames + 1);
  EXPECT_GT(count_pixels(chart, ui::phase_color(Phase::kernel)), 20);
  EXPECT_TRUE(mentions(text_of("headline"), {"cpu", "frames/s", "29 warm frames"}));

  choose_file("Ctrl+E", folder_ / "timings.csv");
  const PlainCsv timings(folder_ / "timings.csv");
  ASSERT_EQ(timings.rows.size(), kFrames + 1U);
  EXPECT_NEAR(timings.sum("wall_ms"), workspace_.log().shown()->summary.wall_ms, 1e-6);
  choose_file("Ctrl+T", folder_ / "tracks");
  const PlainCsv tracks(folder_ / "tracks.csv");
  ASSERT_EQ(std::ssize(tracks.rows), kFrames);
  for (int frame = 0; frame < kFrames; ++frame) {
    EXPECT_NEAR(tracks.number(frame, "x"), texture_.moved(at, frame).x, 0.5) << frame;
    EXPECT_NEAR(tracks.number(frame, "y"), texture_.moved(at, frame).y, 0.5) << frame;
  }
}

TEST_F(Window, ClickingTheChartShowsThatStepsFrame) {
  press("Shift+Right");
  settle();
  click(on_screen(100, 100));
  settle();
  // Steps 0 to 19 go forwards from frame 10, and step 20 starts back from it.
  auto& chart = find<ui::FrameChart>("busy-time-chart");
  const QRect area = chart.plot_area();
  click(chart, {area.left() + qRound(23.5 / 31 * area.width()), area.center().y()});
  EXPECT_EQ(workspace_.player().playhead(), 7);
}

TEST_F(Window, WithoutAGpuItOffersOpenClWhichShowsTransferAndSync) {
  if (choose_device("auto", workspace_.devices()).is_gpu) GTEST_SKIP() << "this machine has a GPU";
  click(on_screen(100, 100));
  settle();
  EXPECT_EQ(text_of("device-notice"), "No GPU found.");
  click(find<QWidget>("device-offer"), {20, 8});
  settle();
  const Summary& summary = workspace_.log().shown()->summary;
  EXPECT_EQ(summary.device.id, "opencl:0");
  for (const Phase phase : kMainPhases) EXPECT_GT(summary.steady.busy_ms[phase], 0);
  choose_file("Ctrl+Alt+Shift+E", folder_ / "both.csv");
  const PlainCsv timings(folder_ / "both.csv");
  EXPECT_EQ(timings.text(0, "run") + timings.text(0, "device"), "0cpu");
  EXPECT_EQ(timings.text(kFrames, "run") + timings.text(kFrames, "device"), "1opencl:0");
}

TEST_F(Window, PlaybackIsMeasuredLapAfterLapWithoutPilingUp) {
  click(on_screen(100, 100));
  settle();
  const Track tracked = points()[0].track;
  int laps = 0;
  QObject::connect(&workspace_.player(), &ui::Player::jumped, &picture_, [&] { ++laps; });
  press("Space");
  ASSERT_TRUE(eventually([&] {
    const auto& steady = workspace_.log().shown()->summary.steady;
    return laps >= 3 && steady.frames > 3 && steady.phases_ms[Phase::idle] > 0;
  }));
  press("Space");
  EXPECT_FALSE(workspace_.engine().is_running());
  EXPECT_EQ(workspace_.log().runs().size(), 2U);
  EXPECT_EQ(points()[0].track, tracked);
}

TEST_F(Window, FailuresGiveAMessageAndLoseNoPoints) {
  click(on_screen(100, 100));
  settle();
  const Track tracked = points()[0].track;
  open(folder_.write("notes.mp4", "not a video"));
  EXPECT_TRUE(mentions(text_of("message"), {"notes.mp4", "not a video"}));
  choose_file("Ctrl+I", folder_.write("far.csv", "frame,x,y\n0,5,5\n99,5,5\n"));
  EXPECT_TRUE(mentions(text_of("message"), {"far.csv, line 3", "outside the clip"}));
  workspace_.set_device("cuda:99");
  settle();
  EXPECT_TRUE(mentions(text_of("message"), {"cuda:99", "not available"}));
  EXPECT_EQ(points().at(0).track, tracked);

  devices_.watch.calls_until_failure = 60;
  workspace_.set_device("opencl:0");
  settle();
  EXPECT_TRUE(mentions(text_of("message"), {"injected"}));
  EXPECT_FALSE(points().at(0).is_complete);
  devices_.watch.largest_buffer = 0;
  press("Ctrl+R");
  settle();
  EXPECT_TRUE(mentions(text_of("message"), {"out of device memory"}));
  devices_.watch.largest_buffer = SIZE_MAX;
  press("Ctrl+R");
  settle();
  EXPECT_TRUE(points().at(0).is_complete);
}

TEST_F(Window, ADroppedClipOpensAndTheLastOnesPointsCanBeRecovered) {
  click(on_screen(100, 100));
  QMimeData dropped;
  dropped.setUrls(
      {QUrl::fromLocalFile(QString::fromStdString(write_clip(folder_ / "other.mp4", {{64, 48}}, 3)))});
  QDragEnterEvent enter({400, 300}, Qt::CopyAction, &dropped, Qt::LeftButton, {});
  QDropEvent drop({400, 300}, Qt::CopyAction, &dropped, Qt::LeftButton, {});
  QApplication::sendEvent(&window_, &enter);
  QApplication::sendEvent(&window_, &drop);
  settle();
  EXPECT_EQ(workspace_.player().frames(), 3);
  EXPECT_TRUE(points().empty());
  recover();
  EXPECT_EQ(points().size(), 1U);
}

TEST_F(Window, LongWorkShowsProgressAndEscapeCancelsIt) {
  ffmpeg("-stream_loop 999 -i {} -c copy {}", {video_, folder_ / "long.mp4"});
  open(folder_ / "long.mp4");
  click(on_screen(100, 100));
  ASSERT_TRUE(eventually([&] { return workspace_.engine().progress() > 0; }));
  EXPECT_TRUE(find<QWidget>("progress").isVisible());
  EXPECT_TRUE(eventually([&] { return points()[0].track.at(1) != nullptr; }));
  EXPECT_TRUE(workspace_.engine().is_running());
  press("Esc");
  EXPECT_FALSE(find<QWidget>("progress").isVisible());
  EXPECT_EQ(workspace_.log().shown()->state, ui::RunState::stopped);
  choose_file("Ctrl+T", folder_ / "part.csv");
  EXPECT_TRUE(mentions(text_of("message"), {"unfinished"}));
  EXPECT_LT(PlainCsv(folder_ / "part.csv").rows.size(), 30'000U);
}

TEST_F(Window, NonSquarePixelsArePaintedInProportionAndClickedInStoredPixels) {
  ffmpeg("-i {} -c copy -aspect 8:3 {}", {video_, folder_ / "wide.mp4"});
  open(folder_ / "wide.mp4");
  ASSERT_TRUE(eventually([&] { return workspace_.player().shown().pixel_aspect == 2; }));
  const QRectF painted = picture_.viewport().picture_in_view();
  EXPECT_NEAR(painted.width() / painted.height(), 8.0 / 3, 1e-9);
  click((painted.topLeft() + QPointF(painted.width() / 4, painted.height() / 2)).toPoint());
  EXPECT_NEAR(points().at(0).query.at.x, 80, 0.5);
  EXPECT_NEAR(points().at(0).query.at.y, 120, 0.5);
}

TEST_F(Window, EveryCommandHasAMenuEntryAndAShortcutOfItsOwn) {
  QSet<QString> taken;
  for (const QAction* action : window_.commands().all()) {
    ASSERT_NE(action, nullptr);
    EXPECT_TRUE(std::ranges::any_of(action->associatedObjects(),
                                    [](QObject* owner) { return owner->inherits("QMenu"); }));
    EXPECT_FALSE(action->shortcut().toString().isEmpty()) << action->text().toStdString();
    for (const QKeySequence& keys : action->shortcuts()) {
      EXPECT_FALSE(taken.contains(keys.toString())) << keys.toString().toStdString();
      taken << keys.toString();
    }
  }
  EXPECT_TRUE(window_.minimumSizeHint().width() <= 1366 && window_.minimumSizeHint().height() <= 700);
  press("Ctrl+Q");
  EXPECT_FALSE(window_.isVisible());
}

TEST(StepColumns, KeepTheSlowestStepOfEach) {
  std::vector<StepTiming> timings(10);
  timings[6].step.end = 99;
  const std::vector<ui::StepColumn> columns = ui::to_columns(timings, {0, 20}, 5);
  ASSERT_EQ(columns.size(), 3U);
  EXPECT_EQ(columns[1].slowest_step, 6);
  EXPECT_EQ(columns[2].end_step, 10);
}

}  // namespace
}  // namespace phaselens::test
