#include <QApplication>
#include <QCheckBox>
#include <QDialog>
#include <QLineEdit>
#include <QTest>

#include "tests/support/own_model_hub.h"
#include "tests/ui/window_fixture.h"
#include "ui/model/sample.h"

namespace phaselens::test {
namespace {

class Welcome : public Window {
 protected:
  void SetUp() override {
    Window::SetUp();
    window_.welcome();
    ui::open_at_start(workspace_, {}, {});
    ASSERT_TRUE(eventually([&] { return ui::shows_sample(workspace_) && workspace_.player().is_playing(); }));
  }

  void take(const char* offer) { click(find<QWidget>(offer), {8, 8}); }
  const ui::StageChoice& stage(const char* id) {
    return workspace_.stage(workspace_.registry().get(id).spec);
  }

  const ScopedVariable cache_{"XDG_CACHE_HOME", folder_ / "cache"};
  const QWidget& welcome_ = find<QWidget>("welcome");
};

TEST_F(Welcome, StandsClearOfTheTrackedSampleAndStaysAwayOnceDismissed) {
  ASSERT_TRUE(eventually([&] { return workspace_.log().shown()->timings.size() > 2; }));
  ASSERT_EQ(points().size(), 10U);
  EXPECT_TRUE(eventually([&] { return points()[0].track.at(1) != nullptr; }));
  EXPECT_TRUE(welcome_.isVisible());
  EXPECT_LT(welcome_.geometry().bottom(), picture_.mapTo(&window_, QPoint()).y());
  EXPECT_EQ(window_.size(), QSize(1366, 768));

  take("welcome.close");
  window_.welcome();
  EXPECT_FALSE(welcome_.isVisible());
  press("Ctrl+F1");
  EXPECT_TRUE(welcome_.isVisible());
}

TEST_F(Welcome, OpensAVideoAndMakesWayForIt) {
  take("welcome.open");
  answer_file_dialog(video_);
  EXPECT_EQ(workspace_.title(), "clip.mp4");
  EXPECT_FALSE(welcome_.isVisible());
}

TEST_F(Welcome, OpensATrace) {
  take("welcome.trace");
  auto* name = QApplication::activeModalWidget()->findChild<QLineEdit*>("fileNameEdit");
  name->setText(QString::fromStdString(
      folder_.write("trace.json", R"([{"ph":"X","cat":"kernel","name":"gemm","ts":5,"dur":900}])")));
  QTest::keyClick(name, Qt::Key_Return);
  ASSERT_TRUE(eventually([&] { return workspace_.title() == "trace.json"; }));
  EXPECT_EQ(workspace_.log().shown()->summary.totals.kernel_count, 1);
}

TEST_F(Welcome, RecordsAProgram) {
  take("welcome.record");
  auto& command = find<QLineEdit>("program-command");
  QTest::keyClicks(&command, "true");
  QTest::keyClick(&command, Qt::Key_Return);
  EXPECT_TRUE(eventually([&] { return window_.program().is_open() && !window_.program().is_running(); }));
}

TEST_F(Welcome, LeadsToTheCases) {
  take("welcome.cases");
  EXPECT_TRUE(find<QWidget>("case.timer").isVisible());
}

TEST_F(Welcome, OneClickShowsEachPhaseAndTheNextVideoHasTheEarlierSettings) {
  QStringList activities;
  QObject::connect(&workspace_.engine(), &ui::RunEngine::changed, &welcome_,
                   [&] { activities << QString::fromStdString(text_of("activity")); });
  take("welcome.phases");
  settle();
  const Summary& summary = workspace_.log().shown()->summary;
  EXPECT_NE(summary.device.id, "cpu");
  for (const Phase phase : kMainPhases) EXPECT_GT(summary.steady.busy_ms[phase], 0);
  if (!summary.device.is_gpu) {
    EXPECT_TRUE(text_of("device-notice").starts_with("No GPU found. These are real OpenCL timings"));
    EXPECT_FALSE(activities.filter("Compiling kernels").empty());
  }

  open(video_);
  EXPECT_EQ(workspace_.device(), "cpu");
  EXPECT_TRUE(stage("track").is_on);
  EXPECT_FALSE(stage("preprocess").is_on);
  EXPECT_EQ(workspace_.stage(pipeline_spec()).settings, Settings(pipeline_spec()));
  QObject::disconnect(&workspace_.engine(), nullptr, &welcome_, nullptr);
}

TEST_F(Welcome, TheSamplesDepthIsMadeWhenItsStageIsTicked) {
  workspace_.points().remove_all();
  workspace_.player().set_playing(false);
  workspace_.player().set_range({0, 2});
  workspace_.player().seek(0);
  find<QCheckBox>("depth").click();
  settle();
  EXPECT_TRUE(find<QCheckBox>("depth").isChecked());
  EXPECT_EQ(text_of("message"), "");
  EXPECT_FALSE(workspace_.log().shown()->figures().empty());
}

}  // namespace
}  // namespace phaselens::test
