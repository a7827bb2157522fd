#include <QApplication>
#include <QComboBox>
#include <QDropEvent>
#include <QMimeData>
#include <QTreeWidget>

#include "tests/support/detectors.h"
#include "tests/support/model_fixture.h"
#include "tests/ui/window_fixture.h"
#include "ui/model/exports.h"

namespace phaselens::test {
namespace {

class DroppedNetwork : public Window {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_NETWORKS();
    Window::SetUp();
  }

  void drop(const std::string& path) {
    QMimeData data;
    data.setUrls({QUrl::fromLocalFile(QString::fromStdString(path))});
    QDragEnterEvent enter({300, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(&window_, &enter);
    QDropEvent release({300, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(&window_, &release);
    settle();
  }

  // Empty until there is one.
  std::vector<Ranked> ranking() {
    const std::vector<ui::Layer>& layers = workspace_.player().shown().layers;
    return layers.empty() ? std::vector<Ranked>() : layers[0].result->ranking;
  }
};

TEST_F(DroppedNetwork, AClassifierShowsItsRankingItsNodesAndItsProvider) {
  const QImage before = picture_.grab().toImage();
  folder_.write("net.json", R"({"labels": ["red", "green", "blue"]})");
  drop(write_model(folder_ / "net.onnx", kChannelMeans));
  ASSERT_TRUE(eventually([&] { return ranking().size() == 3; }));
  // ImageNet's mean is lowest for blue, so that wins on grey.
  EXPECT_EQ(ranking()[0].label, "blue");
  const QRect corner(0, picture_.height() - 80, 60, 80);
  EXPECT_NE(picture_.grab().toImage().copy(corner), before.copy(corner));
  const ui::RunRecord& run = *workspace_.log().shown();
  EXPECT_TRUE(mentions(text_of("headline"), {"CPU provider"}));
  EXPECT_TRUE(std::ranges::any_of(run.summary.kernels, [](const KernelTotal& kernel) {
    return kernel.name.text().starts_with("ReduceMean") && kernel.count == kFrames;
  }));

  drop(folder_.write("bad.onnx", "not a network"));
  EXPECT_TRUE(mentions(text_of("message"), {"bad.onnx", "damaged"}));
  EXPECT_EQ(ranking().size(), 3);
}

TEST_F(DroppedNetwork, AClipClassifierShowsItsVerdictAfterTheRun) {
  drop(write_model(folder_ / "clips.onnx", R"(times (float[N, 3, 4, 16, 16] clip) => (float[N, 4] scores) {
    scores = ReduceMean <axes = [1, 3, 4], keepdims = 0> (clip)
  })"));
  ASSERT_TRUE(eventually([&] { return ranking().size() == 4; }));
  EXPECT_EQ(workspace_.player().shown().layers[0].result->boxes.size(), 3);
}

TEST_F(DroppedNetwork, ADetectorsBoxesSeedPointsAndAreExportedForEveryFrame) {
  drop(write_model(folder_ / "detr.onnx", kDetr));
  ASSERT_TRUE(eventually([&] { return !workspace_.player().shown().layers.empty(); }));
  EXPECT_EQ(workspace_.player().shown().layers[0].result->boxes.at(0).caption(), "class 0 96%");
  press("Shift+B");
  settle();
  ASSERT_EQ(points().size(), 2);
  EXPECT_EQ(points()[0].query.at, (Anchor{0, 240, 180}));
  press("Shift+B");
  EXPECT_TRUE(mentions(text_of("message"), {"has a point already"}));
  const Operator& model = workspace_.registry().get("model");
  ui::export_output(workspace_, QString::fromStdString(folder_ / "boxes.csv"), model, model.outputs.at(1));
  settle();
  EXPECT_EQ(PlainCsv(folder_ / "boxes.csv").rows.size(), 2 * kFrames);
}

TEST_F(DroppedNetwork, AClickChoosesTheFeatureToCompareWithAndNodesComeAsTrees) {
  drop(write_model(folder_ / "net.onnx", kHalvedChannels));
  find<QComboBox>("model.view").setCurrentText("similarity");
  click(on_screen(100, 200));
  settle();
  EXPECT_TRUE(points().empty());
  const std::vector<ui::Layer>& layers = workspace_.player().shown().layers;
  ASSERT_TRUE(eventually([&] {
    return !layers.empty() && layers[0].result->color_bar &&
           layers[0].result->color_bar->title.ends_with("of frame 0");
  }));
  const FrameResult& shown = *layers[0].result;
  EXPECT_TRUE(mentions(shown.color_bar->title, {"Cosine to ("}));
  EXPECT_NEAR(shown.boxes.at(0).left + 4, 100, 1);
  press("Ctrl+6");
  EXPECT_FALSE(find<QTreeWidget>("by-operator").findItems("AveragePool", Qt::MatchExactly).empty());
}

TEST_F(DroppedNetwork, ATrackerFollowsTheClicks) {
  drop(write_model(folder_ / "tap.onnx", kDriftingTracker));
  EXPECT_TRUE(mentions(last_message(), {"Click a point", "tap.onnx"}));
  click(on_screen(100, 200));
  settle();
  const ui::PointSet::Point& point = points().at(0);
  ASSERT_TRUE(point.is_complete);
  // Its picture is 5 times as narrow as this one, and 7.5 times as low.
  EXPECT_NEAR(point.track.at(10)->x, point.query.at.x + 10 * 2 * 5, 0.01);
  EXPECT_NEAR(point.track.at(10)->y, point.query.at.y - 10 * 7.5, 0.01);
}

}  // namespace
}  // namespace phaselens::test
