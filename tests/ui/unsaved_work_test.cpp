#include <QApplication>
#include <QTest>
#include <filesystem>

#include "core/formats/npy.h"
#include "core/profile/fragment.h"
#include "tests/support/expect_error.h"
#include "tests/support/process.h"
#include "tests/ui/window_fixture.h"

namespace phaselens::test {
namespace {

class UnsavedWork : public Window {
 protected:
  void add_a_point() {
    workspace_.add_points({{0, 100, 100}});
    settle();
  }

  void answer(QMessageBox::StandardButton button) {
    ASSERT_TRUE(eventually([&] { return answer_prompt(button); }));
  }

  void start_opening(const std::string& path) { ui::open_path(workspace_, QString::fromStdString(path)); }

  void record_four_points() const {
    ASSERT_EQ(run_phaselens({"track", video_, "--grid", "2", "--device", "cpu", "--record", saved_}).status,
              0);
  }

  // What has been asked of the files gets done, but the window does not hear of it yet.
  void write_behind_the_windows_back() {
    window_.autosaver().files().flush().wait();
    QTest::qSleep(50);
  }

  const QString unwritable_ = QString::fromStdString(folder_ / "missing/work.phaselens");
  const std::string other_ = write_clip(folder_ / "other.mp4", {{64, 48}}, 3);
  const std::string saved_ = folder_ / "work.phaselens";
};

TEST_F(UnsavedWork, IsMarkedAndAskedAboutAndCanBeRecoveredAfterDiscard) {
  EXPECT_FALSE(window_.isWindowModified());
  add_a_point();
  EXPECT_TRUE(window_.isWindowModified());
  workspace_.points().history().undo();
  EXPECT_FALSE(window_.isWindowModified());
  workspace_.points().history().redo();

  start_opening(other_);
  answer(QMessageBox::Cancel);
  EXPECT_FALSE(window_.close());
  answer(QMessageBox::Cancel);
  EXPECT_TRUE(window_.isVisible());
  EXPECT_EQ(points().size(), 1U);

  start_opening(other_);
  answer(QMessageBox::Discard);
  EXPECT_EQ(workspace_.title(), "other.mp4");
  EXPECT_FALSE(window_.isWindowModified());
  recover();
  EXPECT_EQ(workspace_.title(), "clip.mp4, recovered");
  EXPECT_EQ(points().size(), 1U);
  EXPECT_TRUE(window_.isWindowModified());
}

TEST_F(UnsavedWork, AReopenedRecordingChangesOnlyWhenItIsSaved) {
  record_four_points();
  const std::string before = read_file(saved_);
  open(saved_);
  EXPECT_FALSE(window_.isWindowModified());
  add_a_point();
  window_.close();
  EXPECT_TRUE(read_file(saved_) == before);
  answer(QMessageBox::Save);
  ASSERT_TRUE(eventually([&] { return !window_.isVisible(); }));
  EXPECT_EQ(open_recording(saved_).queries.size(), 5U);
}

TEST_F(UnsavedWork, SavingInPlaceKeepsTheCommandsFramesRepeatAndDevice) {
  ASSERT_EQ(run_phaselens({"track", video_, "--grid", "2", "--method", "fast", "--device", "opencl",
                           "--frames", "0:12", "--repeat", "3", "--record", saved_})
                .status,
            0);
  const SavedSetup before = open_recording(saved_).setup;
  open(saved_);
  add_a_point();
  press("Ctrl+S");
  open(other_);
  const Recording after = open_recording(saved_);
  EXPECT_EQ(after.queries.size(), 5U);
  EXPECT_EQ(after.setup.frames, (FrameRange{0, 12}));
  EXPECT_EQ(after.setup.repeat, 3);
  EXPECT_EQ(after.setup.device, before.device);
  EXPECT_NE(after.setup.device, workspace_.device());
}

TEST_F(UnsavedWork, SavingSparesARecordingThatHasChangedSinceItWasOpened) {
  record_four_points();
  open(saved_);
  add_a_point();
  record_four_points();
  const std::string newer = read_file(saved_);
  start_opening(other_);
  answer(QMessageBox::Save);
  answer(QMessageBox::Cancel);
  EXPECT_TRUE(mentions(text_of("message"), {"work.phaselens", "has changed"}));
  EXPECT_TRUE(window_.isWindowModified());
  EXPECT_EQ(points().size(), 5U);
  EXPECT_TRUE(read_file(saved_) == newer);
}

TEST_F(UnsavedWork, IsAskedAboutIfItGetsAnUnwritableNameWhileTheWindowWaitsToClose) {
  add_a_point();
  choose_file("Ctrl+S", saved_);
  window_.close();
  write_behind_the_windows_back();
  window_.autosaver().keep_in(unwritable_);
  ASSERT_TRUE(eventually([&] { return !window_.isVisible() || answer_prompt(QMessageBox::Cancel); }));
  EXPECT_TRUE(window_.isVisible());
  EXPECT_TRUE(window_.isWindowModified());
  EXPECT_EQ(points().size(), 1U);
}

TEST_F(UnsavedWork, WaitingForTheFileCoversAPointThatComesMeanwhile) {
  add_a_point();
  choose_file("Ctrl+S", saved_);
  std::size_t on_disk = 0;
  window_.autosaver().write_then([&] { on_disk = open_recording(saved_).queries.size(); });
  write_behind_the_windows_back();
  workspace_.add_points({{0, 50, 50}});
  ASSERT_TRUE(eventually([&] { return on_disk > 0; }));
  EXPECT_EQ(on_disk, 2U);
}

TEST_F(UnsavedWork, CanBeRecoveredIfItIsClosedBeforeItsNameProvesUnwritable) {
  {
    ui::Autosaver closed_at_once(workspace_);
    open(video_);
    add_a_point();
    closed_at_once.keep_in(unwritable_);
  }
  const ui::Recoverable found = ui::find_recoverable();
  ASSERT_TRUE(found.is_from_crash);
  EXPECT_EQ(open_recording(found.path.toStdString()).queries.size(), 1U);
}

TEST_F(UnsavedWork, ReopeningARecordingAndSavingFirstKeepsAllThatWasChanged) {
  record_four_points();
  open(saved_);
  const LengthScale metres{0.5, 0.5, "m"};
  workspace_.points().set_scale(metres);
  workspace_.player().set_range({0, 20});
  workspace_.set_stage({settings_of("track").set("method", "fast"), true});
  settle();
  const Track track = points()[0].tracked();
  const std::size_t runs = workspace_.log().runs().size();
  start_opening(saved_);
  answer(QMessageBox::Save);
  settle();
  open(other_);

  open(saved_);
  EXPECT_EQ(workspace_.points().scale(), metres);
  EXPECT_EQ(workspace_.player().range(), (FrameRange{0, 20}));
  EXPECT_EQ(workspace_.setup().stages.at(0).text("method"), "fast");
  EXPECT_EQ(points().at(0).tracked(), track);
  EXPECT_EQ(workspace_.log().runs().size(), runs);
}

TEST_F(UnsavedWork, AFailureWhileClosingDoesNotPutTheOlderFileBack) {
  record_four_points();
  open(saved_);
  add_a_point();
  press("Ctrl+S");
  window_.autosaver().files().flush().wait();
  // Closing drops this table, and so fails.
  Database(saved_, saved_, Database::Use::writing).execute("DROP TABLE unfinished");
  open(other_);
  EXPECT_TRUE(eventually([&] { return mentions(text_of("message"), {"work.phaselens"}); }));
  EXPECT_EQ(open_recording(saved_).queries.size(), 5U);
  EXPECT_EQ(open_recording(saved_ + ".earlier").queries.size(), 4U);
}

TEST_F(UnsavedWork, AVideoThatThePointsDoNotFitCostsNoneOfThem) {
  add_a_point();
  choose_file("Ctrl+S", saved_);
  const Track track = points()[0].tracked();
  ui::open_path(workspace_, QString::fromStdString(saved_), QString::fromStdString(other_));
  ASSERT_TRUE(eventually([&] { return !workspace_.tasks().is_busy(); }));
  EXPECT_TRUE(mentions(text_of("message"), {"other.mp4", "does not fit", "(100, 100)", "64x48"}));
  open(other_);
  const Recording kept = open_recording(saved_);
  EXPECT_EQ(kept.setup.input, video_);
  EXPECT_EQ(kept.tracks, std::vector{track});
}

TEST_F(UnsavedWork, ASaveDialogEndsWithTheWorkThatItWasFor) {
  start_opening(other_);
  window_.commands()[ui::Command::save_recording]->trigger();
  ASSERT_NE(QApplication::activeModalWidget(), nullptr);
  settle();
  EXPECT_EQ(QApplication::activeModalWidget(), nullptr);
  EXPECT_TRUE(mentions(text_of("message"), {"Nothing was saved", "other.mp4"}));
}

TEST_F(UnsavedWork, TheFileToRecordToIsSparedIfNothingOpensAtTheStart) {
  record_four_points();
  const std::string damaged = folder_.write("damaged.phaselens", read_file(saved_).substr(0, 5000));
  for (const auto& [file, recording] : {std::pair{folder_ / "mistyped.mp4", saved_}, {"", damaged}}) {
    const std::string before = read_file(recording);
    {
      ui::Workspace workspace(built_in_operators(), devices_, "cpu");
      ui::Autosaver autosaver(workspace);
      autosaver.keep_in(QString::fromStdString(recording));
      ui::open_at_start(workspace, QString::fromStdString(file), QString::fromStdString(recording));
      ASSERT_TRUE(eventually([&] { return !workspace.tasks().is_busy(); }));
      EXPECT_EQ(workspace.clip(), nullptr);
      ui::open_path(workspace, QString::fromStdString(other_));
      ASSERT_TRUE(eventually([&] { return workspace.clip() != nullptr; }));
    }
    EXPECT_TRUE(read_file(recording) == before) << recording;
  }
}

TEST_F(UnsavedWork, AStoppedRunIsAFragmentOnShowAndOnDisk) {
  choose_file("Ctrl+S", saved_);
  workspace_.add_points(grid_anchors({0, 0, 320, 240}, 60, 0));
  ASSERT_TRUE(eventually([&] { return !workspace_.log().shown()->timings.empty(); }));
  workspace_.cancel();
  for (int round = 0; round < 2; ++round) {
    EXPECT_TRUE(mentions(text_of("verdict"), {"fragment"}));
    choose_file("Ctrl+J", folder_ / (std::to_string(round) + ".json"));
    EXPECT_TRUE(mentions(read_file(folder_ / (std::to_string(round) + ".json")), {R"("complete": false)"}));
    open(saved_);
  }
  workspace_.points().remove_all();
  add_a_point();
  open(other_);
  EXPECT_FALSE(is_fragment(open_recording(saved_).runs.back().profile.caveats));
}

TEST_F(UnsavedWork, AnExportRefusesAnEndingOfAnotherFormat) {
  add_a_point();
  choose_file("Ctrl+E", folder_ / "timings.npz");
  EXPECT_TRUE(mentions(text_of("message"), {"timings.npz", "End the name in .csv"}));
  EXPECT_FALSE(std::filesystem::exists(folder_ / "timings.npz"));
}

TEST_F(Window, ANewPictureDoesNotInheritTheOldOnesPartnerFiles) {
  const std::vector<float> ones(320 * 240, 1);
  const std::string bytes(reinterpret_cast<const char*>(ones.data()), 4 * ones.size());
  const std::string map = folder_.write("map.npy", npy_header({240, 320}) + bytes);
  const std::string first = folder_ / "first.png";
  ffmpeg("-i {} -frames:v 1 {} -frames:v 1 -vf hflip {}", {video_, first, folder_ / "second.png"});
  open(first);
  workspace_.set_stage({settings_of("depth").set("sparse", map).set("truth", map), true});
  workspace_.set_stage({settings_of("filter").set("guide", first).set("values", "scores.onnx"), false});
  workspace_.set_stage({settings_of("sparse").set("mask", map).set("weights", "weights.npy"), false});
  const auto stage = [&](const char* id) { return workspace_.stage(workspace_.registry().get(id).spec); };
  open(first);
  EXPECT_EQ(stage("depth").settings.text("truth"), map);

  open(folder_ / "second.png");
  EXPECT_FALSE(stage("depth").is_on);
  EXPECT_TRUE(mentions(text_of("message"), {"is off", "Sparse depth, Truth"}));
  EXPECT_EQ(stage("depth").settings, settings_of("depth"));
  EXPECT_EQ(stage("filter").settings, settings_of("filter").set("values", "scores.onnx"));
  EXPECT_EQ(stage("sparse").settings, settings_of("sparse").set("weights", "weights.npy"));
}

}  // namespace
}  // namespace phaselens::test
