#include <QDoubleSpinBox>
#include <QMenu>
#include <QTest>
#include <filesystem>

#include "core/formats/recording/recording.h"
#include "tests/support/expect_error.h"
#include "tests/support/foreign_locale.h"
#include "tests/ui/window_fixture.h"

namespace phaselens::test {
namespace {

TEST_F(Window, RecentFilesOpenAgainAndMissingOnesAreGreyed) {
  const std::string other = write_clip(folder_ / "R&D.mp4", {{64, 48}}, 3);
  open(other);
  auto& recent = find<QMenu>("recent");
  emit recent.aboutToShow();
  EXPECT_TRUE(recent.actions().at(0)->text().endsWith("R&&D.mp4"));
  recent.actions().at(1)->trigger();
  settle();
  EXPECT_EQ(workspace_.clip()->info().path, video_);

  std::filesystem::remove(other);
  emit recent.aboutToShow();
  EXPECT_TRUE(recent.actions().at(0)->text().endsWith("clip.mp4"));
  EXPECT_FALSE(recent.actions().at(1)->isEnabled());
}

TEST_F(Window, TheNextWindowHasTheSameLayout) {
  const auto dock = [](const ui::MainWindow& window, const char* name) {
    return window.findChild<QDockWidget*>(name);
  };
  const auto panel_height = [&](const ui::MainWindow& window) {
    return dock(window, "timing-dock")->height();
  };
  window_.resizeDocks({dock(window_, "timing-dock")}, {330}, Qt::Vertical);
  window_.addDockWidget(Qt::LeftDockWidgetArea, dock(window_, "findings-dock"));
  press("Alt+1");
  press("T");
  window_.close();

  ui::MainWindow next(workspace_);
  next.resize(window_.size());
  next.show();
  ASSERT_TRUE(QTest::qWaitForWindowExposed(&next));
  EXPECT_EQ(panel_height(next), panel_height(window_));
  EXPECT_GT(panel_height(next), 300);
  EXPECT_EQ(next.dockWidgetArea(dock(next, "findings-dock")), Qt::LeftDockWidgetArea);
  EXPECT_FALSE(dock(next, "stages-dock")->isVisible());
  EXPECT_FALSE(next.commands()[ui::Command::trails]->isChecked());
}

TEST_F(Window, PanelsCloseComeBackWhenNeededAndAreReset) {
  auto& timing = find<QDockWidget>("timing-dock");
  const QSize usual = picture_.size();
  click(*timing.findChild<QWidget*>("close"), {6, 6});
  press("Alt+1");
  press("Alt+5");
  open(video_);
  EXPECT_FALSE(timing.isVisible());
  EXPECT_FALSE(find<QWidget>("stages-dock").isVisible());
  EXPECT_GT(picture_.height(), usual.height() + 200);
  press("Ctrl+2");
  EXPECT_TRUE(find<QWidget>("timeline").isVisible());

  window_.tabifyDockWidget(&timing, &find<QDockWidget>("findings-dock"));
  press("Alt+0");
  EXPECT_TRUE(QTest::qWaitFor([&] { return picture_.size() == usual; }));
}

TEST_F(Window, WorksInAnAwkwardFolderAndAForeignLocale) {
  const ForeignLocale locale;
  QLocale::setDefault(QLocale::German);
  window_.setLocale(QLocale());
  const std::string& folder = locale.awkward_folder();
  std::filesystem::copy(video_, folder + "/映像 1.mp4");
  open(folder + "/映像 1.mp4");
  workspace_.add_points({{0, 100.5F, 80.25F}});
  click(find<QWidget>("filter"), {8, 8});
  auto& sigma = find<QDoubleSpinBox>("filter.sigma-space");
  sigma.selectAll();
  QTest::keyClicks(&sigma, "1,5");
  QTest::keyClick(&sigma, Qt::Key_Return);
  settle();
  EXPECT_EQ(workspace_.stage(built_in_operators().get("filter").spec).settings.real("sigma-space"), 1.5);

  choose_file("Ctrl+T", folder + "/следы.csv");
  EXPECT_TRUE(mentions(read_file(folder + "/следы.csv"), {",100.5", ",80.25"}));
  choose_file("Ctrl+Shift+V", folder + "/видео.mp4");
  EXPECT_EQ(open_clip(folder + "/видео.mp4")->info().frames, kFrames);
  choose_file("Ctrl+S", folder + "/запись.phaselens");
  open(video_);
  EXPECT_EQ(open_recording(folder + "/запись.phaselens").queries.at(0).at.y, 80.25F);
  QLocale::setDefault(QLocale::c());
}

}  // namespace
}  // namespace phaselens::test
