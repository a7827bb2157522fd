#include <QDir>
#include <QPushButton>
#include <QTableWidget>
#include <QTest>
#include <filesystem>

#include "tests/support/expect_error.h"
#include "tests/support/process.h"
#include "tests/ui/window_fixture.h"
#include "ui/panels/timeline_view.h"

namespace phaselens::test {
namespace {

class Evidence : public Window {
 protected:
  void track_a_point() {
    click(on_screen(100, 100));
    settle();
  }

  // Unfolds each finding in turn to find it.
  void click_link(const QString& text) {
    for (QPushButton* line : window_.findChildren<QPushButton*>("folded-finding")) {
      if (line->isVisible()) line->click();
      for (QPushButton* link : line->parentWidget()->findChildren<QPushButton*>()) {
        if (!link->isVisible() || link->text() != text) continue;
        link->click();
        return;
      }
    }
    FAIL() << "no link " << text.toStdString();
  }

  void open_without_picture(const std::string& path) {
    ui::open_path(workspace_, QString::fromStdString(path));
    ASSERT_TRUE(eventually([&] { return !workspace_.tasks().is_busy(); }));
    ASSERT_EQ(workspace_.clip(), nullptr);
  }
};

TEST_F(Evidence, AFixIsTriedWithOneClickAndComparedPhaseByPhase) {
  workspace_.set_stage({test::settings_of("preprocess").set("size", "240").set("fusion", "steps"), true});
  settle();
  click_link("Try fix: Fuse the preprocessing");
  settle();
  EXPECT_TRUE(mentions(text_of("conclusions"), {"99% interval", "The results agree"}));

  workspace_.run_everything();
  settle();
  find<QAbstractButton>("compare").click();
  settle();
  EXPECT_TRUE(mentions(text_of("conclusions"), {"95% interval"}));
}

TEST_F(Evidence, TheTimelineMeasuresLeadsToFramesAndExportsARange) {
  track_a_point();
  click_link("Show its spans");
  auto& timeline = find<ui::TimelineView>("timeline");
  ASSERT_TRUE(eventually([&] { return timeline.state().picked_phase.has_value(); }));
  const ui::RunRecord& run = *workspace_.log().shown();
  EXPECT_EQ(workspace_.player().playhead(), run.timings[run.summary.findings[0].step].step.frame);

  QTest::mouseDClick(timeline.viewport(), Qt::LeftButton, {}, {20, timeline.height() - 4});
  const auto x_of = [&](Nanoseconds time) {
    return qRound(ui::TimelineLayout{timeline.viewport()->size(), timeline.state().shown}.x_of(time));
  };
  const Step longest = std::ranges::max(run.profile->steps, {}, &Step::wall);
  workspace_.player().seek(longest.frame == 0 ? 1 : 0);
  click(*timeline.viewport(), {x_of((longest.start + longest.end) / 2), 28});
  EXPECT_EQ(workspace_.player().playhead(), longest.frame);

  QTest::mousePress(window_.windowHandle(), Qt::LeftButton, {}, timeline.mapTo(&window_, QPoint(1300, 60)));
  QTest::mouseMove(window_.windowHandle(), timeline.mapTo(&window_, QPoint(400, 60)));
  QTest::mouseRelease(window_.windowHandle(), Qt::LeftButton, {}, timeline.mapTo(&window_, QPoint(400, 60)));
  const Interval range = timeline.state().selection.value();
  choose_file("Ctrl+Alt+E", folder_ / "range.csv");
  EXPECT_EQ(std::ssize(PlainCsv(folder_ / "range.csv").rows),
            std::ranges::count_if(run.profile->steps, [&](const Step& step) {
              return step.end > range.start && step.start < range.end;
            }));

  // The table follows the range, whose costliest kernel may not be the run's.
  workspace_.log().select(std::nullopt);
  press("Ctrl+3");
  auto& kernels = find<QTableWidget>("kernels");
  kernels.sortByColumn(2, Qt::AscendingOrder);
  EXPECT_EQ(kernels.item(kernels.rowCount() - 1, 0)->text().toStdString(),
            run.summary.kernels[0].name.text());
}

TEST_F(Evidence, ARecordingKeepsUpAndOpensWithOrWithoutItsVideo) {
  const std::string saved = folder_ / "work.phaselens";
  track_a_point();
  choose_file("Ctrl+S", saved);
  workspace_.points().place(0, {9, 120, 90});
  settle();
  const ui::PointSet::Point point = points().at(0);
  ASSERT_TRUE(eventually([&] {
    const Recording recording = std::filesystem::exists(saved) ? open_recording(saved) : Recording();
    return recording.tracks == std::vector{point.track} && recording.runs.size() == 2;
  }));

  open(saved);
  EXPECT_EQ(points().at(0).query, point.query);
  EXPECT_EQ(points()[0].track, point.track);
  EXPECT_EQ(workspace_.log().runs().size(), 2U);

  const TempFolder elsewhere;
  std::filesystem::rename(video_, elsewhere / "moved.mp4");
  open_without_picture(saved);
  EXPECT_TRUE(mentions(text_of("runs-notes"), {"clip.mp4", "is not here"}));
  EXPECT_NE(text_of("verdict"), "Nothing measured yet");
  choose_file("Ctrl+Alt+L", elsewhere / "moved.mp4");
  EXPECT_EQ(points().at(0).track, point.track);
}

TEST_F(Evidence, WorkIsOfferedAgainAfterAKill) {
  const std::string saved = folder_ / "work.phaselens";
  ASSERT_EQ(run_phaselens({"track", video_, "--grid", "2", "--record", saved}).status, 0);
  const auto count_unsaved = [] {
    return QFileInfo(ui::new_private_path()).dir().entryList({"*.phaselens"}).size();
  };
  ASSERT_TRUE(eventually([&] { return count_unsaved() == 1; }));
  {
    const Process other({built_program("phaselens-ui"), saved});
    ASSERT_TRUE(eventually([&] { return count_unsaved() == 2; }));
    EXPECT_EQ(ui::find_recoverable().path, "");
  }
  window_.offer_recovery();
  ASSERT_TRUE(eventually([&] { return mentions(text_of("message"), {"work was kept"}); }));
  press("Ctrl+Alt+R");
  settle();
  EXPECT_EQ(points().size(), 4U);
}

TEST_F(Evidence, ATraceAndACaseTakeThePicturesPlace) {
  open_without_picture(folder_.write(
      "trace.json", R"([{"ph":"X","cat":"kernel","name":"<b>gemm","pid":0,"tid":7,"ts":5,"dur":900}])"));
  EXPECT_TRUE(mentions(text_of("verdict"), {"Computing takes 100%"}));
  EXPECT_TRUE(mentions(text_of("runs-notes"), {"marks no steps"}));

  press("Ctrl+H");
  click(find<QWidget>("case.timer"), {20, 20});
  ASSERT_TRUE(eventually([&] { return !workspace_.tasks().is_busy(); }));
  EXPECT_EQ(workspace_.log().runs().size(), 2U);
  EXPECT_TRUE(mentions(text_of("conclusions"), {"Before: ", "After: "}));
}

}  // namespace
}  // namespace phaselens::test
