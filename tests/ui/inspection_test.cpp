#include <QAbstractItemModelTester>
#include <QApplication>
#include <QInputDialog>
#include <QTableView>

#include "core/media/rgb_converter.h"
#include "core/ops/track/task/track_drawing.h"
#include "tests/support/expect_error.h"
#include "tests/ui/window_fixture.h"
#include "ui/panels/track_plot.h"
#include "ui/style/theme.h"

namespace phaselens::test {
namespace {

class Inspection : public Window {
 protected:
  void add_grid(int side) {
    press("G");
    auto* dialog = qobject_cast<QInputDialog*>(QApplication::activeModalWidget());
    ASSERT_NE(dialog, nullptr);
    dialog->setIntValue(side);
    dialog->accept();
    settle();
  }

  std::string last_run() { return workspace_.log().runs().back().what.toStdString(); }
};

TEST_F(Inspection, EveryEditCanBeUndoneAndRedone) {
  const QAbstractItemModelTester tester(find<QTableView>("points").model());
  std::vector<std::vector<Query>> states{{}};
  const auto remember = [&] {
    settle();
    EXPECT_NE(workspace_.points().queries(), states.back());
    states.push_back(workspace_.points().queries());
  };
  click(on_screen(30, 30));
  remember();
  add_grid(3);
  remember();
  drag(on_screen(30, 30), on_screen(40, 70));
  remember();
  EXPECT_NEAR(points()[0].query.at.y, 70, 0.5);
  EXPECT_EQ(last_run(), "1 point");
  drag(on_screen(120, 10), on_screen(310, 150));
  EXPECT_EQ(workspace_.points().selection(), (std::vector{2, 3, 5, 6}));
  EXPECT_EQ(find<QTableView>("points").selectionModel()->selectedRows().size(), 4);
  const std::size_t runs = workspace_.log().runs().size();
  press("Del");
  remember();
  EXPECT_EQ(points().size(), 6U);
  EXPECT_EQ(workspace_.log().runs().size(), runs);

  for (std::size_t state = states.size() - 1; state-- > 0;) {
    press("Ctrl+Z");
    EXPECT_EQ(workspace_.points().queries(), states[state]);
  }
  for (std::size_t state = 1; state < states.size(); ++state) {
    press("Ctrl+Shift+Z");
    EXPECT_EQ(workspace_.points().queries(), states[state]);
  }
  settle();
  EXPECT_TRUE(std::ranges::all_of(points(), &ui::PointSet::Point::is_complete));
}

TEST_F(Inspection, AGridCoversTheBoxThatWasDragged) {
  drag(on_screen(100, 100), on_screen(200, 140));
  add_grid(2);
  ASSERT_EQ(points().size(), 4U);
  EXPECT_NEAR(points()[3].query.at.x, 175, 1);
  EXPECT_NEAR(points()[3].query.at.y, 130, 1);
}

TEST_F(Inspection, DraggingOnAnotherFrameCorrectsTheTrackBothWays) {
  click(on_screen(100, 100));
  press("Shift+Right");
  settle();
  const Track before = points()[0].track;
  drag(on_screen(before.at(10)->x, before.at(10)->y), on_screen(200, 60));
  settle();
  ASSERT_EQ(points().at(0).query.corrections.size(), 1U);
  EXPECT_EQ(*points()[0].track.at(0), *before.at(0));
  EXPECT_NEAR(points()[0].track.at(5)->x - before.at(5)->x, (200 - before.at(10)->x) / 2, 1);
  EXPECT_NEAR(points()[0].track.at(29)->x, texture_.moved(points()[0].query.corrections[0], 29).x, 0.5);
  press("Shift+Del");
  settle();
  EXPECT_EQ(points()[0].track, before);
}

TEST_F(Inspection, ASelectedPointIsPlottedAndAKeyFindsItsLoss) {
  click(on_screen(100, 100));
  click(on_screen(300, 100));
  settle();
  press("Ctrl+Shift+A");
  const auto& plot = find<ui::TrackPlot>("track-plot");
  EXPECT_TRUE(plot.graphs().empty());
  auto& table = find<QTableView>("points");
  click(*table.viewport(), table.visualRect(table.model()->index(1, 0)).center());
  EXPECT_EQ(plot.graphs().at(0).curves.at(0).value_at(0), points()[1].query.at.x);
  press("N");
  const int frame = workspace_.player().playhead();
  EXPECT_TRUE(frame > 0 && frame <= 15) << frame;
  EXPECT_LT(points()[1].track.at(frame)->confidence, points()[1].track.at(frame - 1)->confidence);
}

TEST_F(Inspection, ALoadedLayerIsScored) {
  std::string truth = "id,frame,x,y,visible\n";
  for (int frame = 0; frame < kFrames; ++frame) {
    // After the first frame it is 3.75 pixels off, which is 3 at 256 wide: within three thresholds of five.
    const Anchor at = texture_.moved({0, frame == 0 ? 100 : 103.75F, 100}, frame);
    truth += "tip," + std::to_string(frame) + ',' + QString("%1,%2,1\n").arg(at.x).arg(at.y).toStdString();
  }
  choose_file("Ctrl+L", folder_.write("truth.csv", truth));
  ASSERT_TRUE(eventually([&] { return workspace_.reference().scores.metrics.has_value(); }));
  EXPECT_TRUE(
      mentions(text_of("scores"), {"truth.csv", "average Jaccard 60.0%", "occlusion accuracy 100.0%"}));
}

TEST_F(Inspection, ThePictureAndTheVideoAreExportedWithOverlays) {
  click(on_screen(100.5F, 100.5F));
  settle();
  choose_file("Ctrl+Shift+P", folder_ / "still.png");
  const QImage still(QString::fromStdString(folder_ / "still.png"));
  ASSERT_EQ(still.size(), QSize(320, 240));
  EXPECT_EQ(still.pixelColor(100, 100), ui::to_color(points()[0].color));

  choose_file("Ctrl+Shift+V", folder_ / "tracked.mp4");
  const auto clip = open_clip(folder_ / "tracked.mp4");
  RgbConverter converter;
  const Rgb drawn = converter.to_rgb(clip->make_reader(1)->read(20, {})).at(130, 110);
  EXPECT_NEAR(drawn.b, points()[0].color.b, 45);
  EXPECT_NEAR(drawn.r, points()[0].color.r, 45);
}

TEST_F(Inspection, TheMagnifierFollowsTheCursorWhileItIsOn) {
  drag(on_screen(50, 150), on_screen(50, 150), Qt::RightButton);
  const QImage plain = picture_.grab().toImage();
  press("M");
  const QImage magnified = picture_.grab().toImage();
  const QPoint lens = on_screen(50, 150) + QPoint(66, -66);
  const QPointF under_cursor = picture_.viewport().to_picture(on_screen(50, 150));
  EXPECT_NE(magnified, plain);
  EXPECT_NEAR(qGray(magnified.pixel(lens)),
              qGray(workspace_.player().shown().image.pixel(static_cast<int>(under_cursor.x()),
                                                            static_cast<int>(under_cursor.y()))),
              12);
}

}  // namespace
}  // namespace phaselens::test
