#include <QAbstractItemView>
#include <QApplication>
#include <QCheckBox>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QSlider>
#include <QTest>
#include <QWheelEvent>

#include "core/formats/npy.h"
#include "tests/support/expect_error.h"
#include "tests/support/process.h"
#include "tests/support/rtsp_server.h"
#include "tests/ui/window_fixture.h"
#include "ui/panels/frame_chart.h"
#include "ui/style/theme.h"

namespace phaselens::test {
namespace {

class Stages : public Window {
 protected:
  std::vector<std::string_view> kernels_run() {
    std::vector<std::string_view> names;
    for (const KernelTotal& kernel : workspace_.log().shown()->summary.kernels)
      names.push_back(kernel.name.text());
    std::ranges::sort(names);
    return names;
  }
};

TEST_F(Stages, PreprocessingShowsItsCropsAndItsSettingsChangeTheRun) {
  click(find<QWidget>("preprocess"), {8, 8});
  settle();
  EXPECT_EQ(kernels_run(), std::vector<std::string_view>{"preprocess_fused"});
  choose("preprocess.preset", "i3");
  const ui::ShownFrame& shown = workspace_.player().shown();
  ASSERT_TRUE(eventually([&] { return !shown.layers.empty() && shown.layers[0].result->boxes.size() == 3; }));
  EXPECT_EQ(find<QDoubleSpinBox>("preprocess.clips").value(), 10);

  // 320x240 becomes 341x256, so the last crop starts at 84 there and at 79 in the picture.
  const Box& box = shown.layers[0].result->boxes[1];
  EXPECT_EQ(box.left, 79);
  EXPECT_NEAR(shown.layers[0].result->insets[1].picture.view().at(128, 128).g,
              qGray(shown.image.pixel(199, 120)), 8);
  EXPECT_EQ(picture_.grab().toImage().pixelColor(on_screen(79, 60) + QPoint(1, 0)), ui::to_color(box.color));

  choose("preprocess.fusion", "s");
  EXPECT_EQ(kernels_run(), (std::vector<std::string_view>{"convert_color", "crop", "normalise", "resize"}));
  EXPECT_EQ(find<QComboBox>("preprocess.preset").currentIndex(), -1);
}

TEST_F(Stages, ChoosingAnInputChainsThemAndTheChartCanBeSplitByStage) {
  workspace_.add_points({{0, 100, 100}});
  settle();
  const Track on_source = points().at(0).track;
  click(find<QWidget>("filter"), {8, 8});
  settle();
  EXPECT_EQ(points().at(0).track, on_source);
  click(find<QWidget>("filter"), {8, 8});

  QTest::keyClick(&find<QComboBox>("track.input"), Qt::Key_Down);
  settle();
  EXPECT_TRUE(workspace_.stage(settings_of("filter").spec()).is_on);
  EXPECT_NE(points().at(0).track, on_source);
  EXPECT_NEAR(points().at(0).track.at(10)->x, on_source.at(10)->x, 0.5);

  press("Ctrl+B");
  auto& chart = find<ui::FrameChart>("wall-share-chart");
  chart.repaint();
  for (const char* stage : {"filter", "track"})
    EXPECT_EQ(std::ranges::count(chart.layers(), QString(stage), &ui::ChartLayer::name), 1);

  click(find<QWidget>("filter"), {8, 8});
  settle();
  EXPECT_EQ(find<QComboBox>("track.input").currentText(), "source");
  EXPECT_EQ(points().at(0).track, on_source);
}

TEST_F(Stages, AFailedPreviewSaysWhy) {
  // A view sets off no run, so only the preview can tell.
  workspace_.set_stage({settings_of("filter"), true});
  settle();
  workspace_.set_stage({settings_of("filter").set("view", "channel").set("channel", "7"), true});
  EXPECT_TRUE(eventually([&] { return text_of("message").find("channel") != std::string::npos; }));
  EXPECT_FALSE(workspace_.player().shown().image.isNull());
}

TEST_F(Stages, SettingsThatCannotWorkSayWhy) {
  click(find<QWidget>("preprocess"), {8, 8});
  auto& deviation = find<QLineEdit>("preprocess.std");
  deviation.setText("0");
  QTest::keyClick(&deviation, Qt::Key_Return);
  EXPECT_TRUE(mentions(text_of("message"), {"Std", "'0'"}));
  EXPECT_TRUE(deviation.text().startsWith("58.395"));
  find<QDoubleSpinBox>("preprocess.crop-size").setValue(300);
  settle();
  EXPECT_TRUE(mentions(text_of("message"), {"does not fit"}));
  find<QDoubleSpinBox>("preprocess.crop-size").setValue(200);
  choose("pipeline.decoder", "n");
  EXPECT_TRUE(mentions(text_of("message"), {"NVDEC cannot be used"}));
}

TEST_F(Stages, TheFilterHasADividerAndASliderThatLeavesOneRun) {
  click(find<QWidget>("filter"), {8, 8});
  const ui::ShownFrame& shown = workspace_.player().shown();
  settle();
  ASSERT_TRUE(eventually([&] { return !shown.layers.empty(); }));
  auto& slider = find<QSlider>("filter.sigma-color.slider");
  const std::size_t runs = workspace_.log().runs().size();
  const QImage mild = shown.layers[0].overlay;
  slider.setSliderDown(true);
  for (const int value : {150, 180, 200}) {
    slider.setValue(value);
    settle();
  }
  slider.setSliderDown(false);
  EXPECT_EQ(workspace_.log().runs().size(), runs + 1);
  ASSERT_TRUE(eventually([&] { return !shown.layers.empty() && shown.layers[0].overlay != mild; }));

  const QRect left(40, 40, 60, 60);
  EXPECT_EQ(picture_.snapshot().copy(left), shown.image.copy(left));
  drag(on_screen(160, 120), on_screen(20, 120));
  EXPECT_NE(picture_.snapshot().copy(left), shown.image.copy(left));
  EXPECT_TRUE(points().empty());
}

TEST_F(Stages, ThePictureGoesAheadOfASlowFilterWhoseResultFollows) {
  open(write_clip(folder_ / "large.mp4", {{640, 480}}, 2));
  workspace_.set_stage({Settings(pipeline_spec()).set("threads", "1"), true});
  workspace_.set_stage({settings_of("filter").set("sigma-space", "30").set("radius", "64"), true});
  workspace_.engine().cancel();
  const ui::ShownFrame& shown = workspace_.player().shown();
  ASSERT_TRUE(eventually([&] { return !shown.layers.empty(); }));
  press("Right");
  ASSERT_TRUE(eventually([&] { return shown.index == 1; }));
  EXPECT_TRUE(shown.layers.empty());
  settle();
  EXPECT_EQ(shown.layers.at(0).result->frame, 1);
}

TEST_F(Stages, ControlsLeaveTheWheelToThePanel) {
  find<QCheckBox>("filter").click();
  settle();
  const std::vector<ui::StageChoice> before = workspace_.stages();
  for (const char* name : {"track.method", "filter.sigma-space", "filter.sigma-space.slider"}) {
    auto& control = find<QWidget>(name);
    QWheelEvent wheel({}, {}, {}, {0, -120}, {}, {}, Qt::NoScrollPhase, false);
    QApplication::sendEvent(&control, &wheel);
    EXPECT_FALSE(wheel.isAccepted()) << name;
  }
  EXPECT_TRUE(workspace_.stages() == before);
}

TEST_F(Stages, TheBrushPaintsTheMaskAndAStudyPlotsItsCost) {
  click(find<QWidget>("sparse"), {8, 8});
  find<QPushButton>("sparse.mask").findChild<QMenu*>()->actions().at(1)->trigger();
  drag(on_screen(100, 100), on_screen(160, 100));
  settle();
  EXPECT_TRUE(points().empty());
  EXPECT_TRUE(workspace_.stage(built_in_operators().get("sparse").spec)
                  .settings.text("strokes")
                  .starts_with("100,100,"));
  find<QPushButton>("sparse.versus-dense").click();
  settle();
  EXPECT_TRUE(mentions(text_of("conclusions"), {"dense"}));
}

TEST_F(Stages, DepthIsReadUnderTheCursorAndJoinsTheTracks) {
  const std::vector<float> metres(320 * 240, 2.5F);
  const std::string depth =
      npy_header({240, 320}) + std::string(reinterpret_cast<const char*>(metres.data()), 4 * metres.size());
  ffmpeg("-i {} -frames:v 1 {}", {video_, folder_ / "still.png"});
  open(folder_ / "still.png");
  click(on_screen(100, 100));
  Settings settings(built_in_operators().get("depth").spec);
  workspace_.set_stage(
      {settings.set("sparse", folder_.write("depth.npy", depth)).set("sample", "500"), true});
  ASSERT_TRUE(eventually([&] { return !workspace_.player().shown().layers.empty(); }));
  settle();
  QTest::mouseMove(window_.windowHandle(), picture_.mapTo(&window_, on_screen(50, 50)));
  EXPECT_TRUE(mentions(text_of("cursor"), {"2.5 m"}));
  EXPECT_TRUE(find<QWidget>("stage-figures").isVisible());
  EXPECT_GT(workspace_.log().shown()->summary.steady.frames, 0);
  choose_file("Ctrl+T", folder_ / "tracks.csv");
  EXPECT_NEAR(PlainCsv(folder_ / "tracks.csv").number(0, "depth_m"), 2.5, 0.01);

  choose("depth.view", "cl");
  auto& cloud = find<QWidget>("cloud");
  ASSERT_TRUE(eventually([&] { return cloud.isVisible(); }));
  const QImage before = picture_.snapshot();
  drag({200, 200}, {300, 220});
  EXPECT_NE(picture_.snapshot(), before);
}

TEST_F(Stages, ALiveStreamPlaysAndAClickOnItIsTracked) {
  const RtspServer server;
  ui::open_path(workspace_, QString::fromStdString(server.address()));
  const ui::Player& player = workspace_.player();
  ASSERT_TRUE(eventually([&] { return player.is_live() && player.shown().index > 5; }));
  click(on_screen(80, 64));
  const int clicked = points().at(0).query.at.frame;
  ASSERT_TRUE(eventually([&] { return player.shown().index > clicked + 20; }));
  const TrackSample* now = points()[0].track.at(player.shown().index);
  ASSERT_NE(now, nullptr);
  EXPECT_NEAR(now->x, 80, 1);
  EXPECT_TRUE(mentions(text_of("headline"), {"frames/s", "dropped"}));
  press("Space");
  EXPECT_FALSE(workspace_.engine().is_running());
}

}  // namespace
}  // namespace phaselens::test
