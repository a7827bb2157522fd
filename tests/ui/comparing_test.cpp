#include <QApplication>
#include <QComboBox>
#include <QLineEdit>
#include <QTableWidget>
#include <QTest>

#include "tests/support/depth_folders.h"
#include "tests/support/expect_error.h"
#include "tests/ui/window_fixture.h"
#include "ui/model/point_edits.h"
#include "ui/picture/pair_view.h"

namespace phaselens::test {
namespace {

class Comparing : public Window {
 protected:
  void compare_last_two() {
    press("Ctrl+4");
    click(find<QWidget>("compare"), {10, 10});
    settle();
    ASSERT_TRUE(view_.isVisible());
    ASSERT_TRUE(eventually([&] { return !pair_.picture(0).image.isNull(); }));
  }

  // "before after", or nothing if there is no such row.
  std::string row(const char* name) const {
    const auto& table = find<QTableWidget>("differences");
    const QList<QTableWidgetItem*> cells = table.findItems(name, Qt::MatchExactly);
    return cells.empty()
               ? ""
               : (table.item(cells[0]->row(), 1)->text() + ' ' + table.item(cells[0]->row(), 2)->text())
                     .toStdString();
  }

  QImage shown_layer() {
    EXPECT_TRUE(eventually([&] { return !workspace_.player().shown().layers.empty(); }));
    return workspace_.player().shown().layers.at(0).overlay;
  }

  ui::PairView& view_ = find<ui::PairView>("pair");
  const ui::ResultPair& pair_ = view_.pair();
};

TEST_F(Comparing, TwoDepthMethodsAreSeenTogetherWithTheirAccuracyAndCost) {
  open(write_kitti_drive(folder_));
  const Figure guided = workspace_.log().shown()->figures().at(0);
  choose("depth.method", "fast");
  const Figure fast = workspace_.log().shown()->figures().at(0);
  ASSERT_NE(guided.text, fast.text);
  compare_last_two();

  EXPECT_EQ(row("depth method"), "guided fast");
  EXPECT_EQ(row("depth RMSE"), guided.text + ' ' + fast.text);
  EXPECT_EQ(row("device"), "");
  EXPECT_TRUE(mentions(text_of("conclusions"), {"depth method (guided → fast)", "A frame goes from"}));
  // Both frames of this recording are alike, so each has the run's mean error.
  EXPECT_EQ(pair_.picture(0).layers.at(0).result->figures.at(0).text, guided.text);
  EXPECT_EQ(pair_.picture(1).layers.at(0).result->figures.at(0).text, fast.text);
  EXPECT_FALSE(view_.picture_in_view(0).intersects(view_.picture_in_view(1)));

  press("Right");
  ASSERT_TRUE(eventually([&] { return pair_.picture(0).index == 1; }));
  EXPECT_EQ(pair_.picture(1).index, 1);
  choose("depth.view", "error");
  ASSERT_TRUE(eventually([&] { return pair_.picture(0).layers.at(0).result->readout_unit == "% error"; }));

  press("Ctrl+4");
  click(find<QWidget>("wipe"), {10, 10});
  ASSERT_EQ(pair_.layout(), ui::PairLayout::wipe);
  const QRect middle(view_.rect().center() - QPoint(150, 100), QSize(300, 200));
  click(view_, {20, 200});
  const QImage after = view_.grab(middle).toImage();
  click(view_, {view_.width() - 20, 200});
  EXPECT_NE(view_.grab(middle).toImage(), after);
  press("F8");
  EXPECT_TRUE(picture_.isVisible());
}

TEST_F(Comparing, TwoTrackersKeepTheirOwnPointsAndAreScoredAgainstTruthLoadedLater) {
  click(on_screen(100, 100));
  settle();
  const Track robust = points().at(0).track;
  click(on_screen(200, 100));
  settle();
  choose("track.method", "fast");
  std::string truth = "id,frame,x,y,visible\n";
  for (int frame = 0; frame < kFrames; ++frame) {
    const Anchor at = texture_.moved(points()[0].query.at, frame);
    truth += QString("0,%1,%2,%3,1\n").arg(frame).arg(at.x).arg(at.y).toStdString();
  }
  choose_file("Ctrl+L", folder_.write("truth.csv", truth));
  QTest::keyClick(&find<QComboBox>("run-before"), Qt::Key_Home);
  compare_last_two();

  EXPECT_EQ(row("track method"), "robust fast");
  EXPECT_EQ(row("points"), "1 2");
  EXPECT_EQ(row("Average Jaccard"), "100.0% 100.0%");
  EXPECT_EQ(pair_.run(0).name, "Run 0 · 1 point · robust · cpu");
  EXPECT_EQ(pair_.run(0).tracks->tracks, std::vector{robust});
  EXPECT_EQ(pair_.run(1).tracks->tracks.at(0), points()[0].track);

  workspace_.points().select(std::array{0});
  ui::set_color(workspace_.points(), {1, 2, 3});
  const QImage drawn = view_.grab().toImage().convertToFormat(QImage::Format_RGB32);
  const std::span pixels(reinterpret_cast<const QRgb*>(drawn.constBits()), drawn.width() * drawn.height());
  EXPECT_GT(std::ranges::count(pixels, qRgb(1, 2, 3)), 20);

  choose_file("Ctrl+S", folder_ / "work.phaselens");
  open(folder_ / "work.phaselens");
  EXPECT_TRUE(picture_.isVisible());
  compare_last_two();
  EXPECT_EQ(pair_.run(0).tracks->tracks.at(0), robust);
  EXPECT_TRUE(mentions(text_of("conclusions"), {"is from a file"}));
}

TEST_F(Comparing, ASweepTakesTheUsersValuesAndItsNumbersAreExported) {
  click(on_screen(100, 100));
  settle();
  press("Ctrl+4");
  choose("sweep-axis", "points");
  auto& values = find<QLineEdit>("sweep-values");
  const auto sweep = [&](const char* text) {
    click(values, {10, 10});
    values.selectAll();
    QTest::keyClicks(&values, text);
    QTest::keyClick(&values, Qt::Key_Return);
    settle();
  };
  sweep("3, many");
  EXPECT_TRUE(mentions(text_of("message"), {"'many' is not a number"}));
  sweep("2.5");
  EXPECT_TRUE(mentions(text_of("message"), {"cannot be swept to 2.5"}));
  sweep("7 3");
  ASSERT_EQ(text_of("message"), "");
  choose_file("Ctrl+Alt+N", folder_ / "sweep.csv");
  const PlainCsv numbers(folder_ / "sweep.csv");
  ASSERT_GE(numbers.rows.size(), 2U);
  EXPECT_EQ(numbers.text(0, "points") + numbers.text(1, "points"), "37");
  EXPECT_GT(numbers.number(1, "ms"), 0);
}

TEST_F(Comparing, DepthErrorIsDarkWhereThereIsNoneAndIsReadOutInPercent) {
  const DepthScene scene(kRecordingSize);
  Image<float> metres(kRecordingSize);
  std::ranges::fill_n(metres.view().data, kRecordingSize.area(), 2.0F);
  const std::string sparse = folder_.write("sparse.png", depth_png(metres, 256));
  std::ranges::fill_n(metres.view().data, kRecordingSize.area() / 2, 2.5F);
  open(folder_.write("picture.png", encode_png(scene.frame.rgb)));
  Settings settings = settings_of("depth").set("sparse", sparse).set("view", "error");
  workspace_.set_stage({settings, true});
  ASSERT_TRUE(eventually([&] { return mentions(text_of("message"), {"needs true depth"}); }));
  EXPECT_EQ(text_of("message").find("--"), std::string::npos);

  workspace_.set_stage({settings.set("truth", folder_.write("truth.png", depth_png(metres, 256))), true});
  settle();
  const QImage errors = shown_layer();
  EXPECT_LT(qGray(errors.pixel(5, 40)), 25);
  EXPECT_GT(qGray(errors.pixel(5, 5)), 140);
  QTest::mouseMove(window_.windowHandle(), picture_.mapTo(&window_, on_screen(30, 10)));
  EXPECT_TRUE(mentions(text_of("cursor"), {"-20 % error"}));
  workspace_.set_stage({settings.set("error-range", "100"), true});
  EXPECT_TRUE(eventually([&] { return qGray(shown_layer().pixel(5, 5)) < 70; }));
}

}  // namespace
}  // namespace phaselens::test
