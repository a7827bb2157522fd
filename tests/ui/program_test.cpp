#include <QDialog>
#include <QLineEdit>
#include <QPlainTextEdit>

#include "tests/support/expect_error.h"
#include "tests/ui/window_fixture.h"
#include "ui/panels/frame_chart.h"

namespace phaselens::test {
namespace {

class RecordedProgram : public Window {
 protected:
  void record(const std::string& command) {
    press("F6");
    find<QLineEdit>("program-command").setText(QString::fromStdString(command));
    find<QLineEdit>("program-folder").setText(QString::fromStdString(folder_.path()));
    dynamic_cast<QDialog&>(*find<QLineEdit>("program-command").window()).accept();
    window_.activateWindow();
    ASSERT_TRUE(eventually([&] { return window_.isActiveWindow(); }));
  }

  bool has_ended(std::size_t runs) {
    return eventually(
        [&] { return !window_.program().is_running() && workspace_.log().runs().size() == runs; });
  }
  std::string output() const { return find<QPlainTextEdit>("program-output").toPlainText().toStdString(); }
};

TEST_F(RecordedProgram, FillsTheChartsBesideItsOutputUntilItIsStopped) {
  record("echo begun; ffmpeg -v error -re -stream_loop -1 -i clip.mp4 -f null -");
  ASSERT_TRUE(eventually(
      [&] { return workspace_.log().shown() != nullptr && workspace_.log().shown()->summary.frames > 5; }));
  EXPECT_TRUE(window_.program().is_running());
  EXPECT_TRUE(mentions(output(), {"begun"}));
  EXPECT_NE(text_of("verdict"), "Measuring…");
  window_.commands()[ui::Command::stop_program]->trigger();
  ASSERT_TRUE(has_ended(1));
  EXPECT_GT(workspace_.log().shown()->summary.frames, 5);
  EXPECT_EQ(workspace_.log().shown()->state, ui::RunState::stopped);
}

TEST_F(RecordedProgram, ShowsTheFrameOfAStepAndComparesWithTheLastRun) {
  record("ffmpeg -v error -i clip.mp4 -f null -");
  ASSERT_TRUE(has_ended(1));
  ASSERT_NE(workspace_.clip(), nullptr);
  settle();
  auto& chart = find<ui::FrameChart>("wall-share-chart");
  window_.grab();
  click(chart, {chart.plot_area().right() - 2, chart.plot_area().center().y()});
  EXPECT_EQ(workspace_.player().playhead(), kFrames - 1);

  press("Shift+F6");
  ASSERT_TRUE(has_ended(2));
  settle();
  EXPECT_TRUE(mentions(text_of("conclusions"), {"A step goes from"}));
}

TEST_F(RecordedProgram, OpeningSomethingElseEndsIt) {
  record("trap 'touch ended; exit' TERM; echo begun; sleep 600 & wait");
  ASSERT_TRUE(eventually([&] { return output() == "begun\n"; }));
  open(video_);
  EXPECT_TRUE(eventually([&] { return std::ranges::count(folder_.names(), "ended") == 1; }));
  EXPECT_FALSE(window_.program().is_open());
  EXPECT_NE(workspace_.clip(), nullptr);
}

}  // namespace
}  // namespace phaselens::test
