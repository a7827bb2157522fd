#include <QAbstractScrollArea>
#include <QApplication>
#include <QCheckBox>
#include <QComboBox>
#include <QTest>
#include <random>

#include "tests/support/process.h"
#include "tests/ui/window_fixture.h"

namespace phaselens::test {
namespace {

using ui::Command;

// Never waits for anything, so actions land on runs and openings that are under way.
TEST_F(Window, SurvivesThousandsOfRandomActions) {
  const std::string recording = folder_ / "saved.phaselens";
  ASSERT_EQ(run_phaselens({"track", video_, "--grid", "2", "--record", recording}).status, 0);
  ffmpeg("-i {} -frames:v 1 -s 99x61 {}", {video_, folder_ / "still.png"});
  const std::vector<std::string> files{
      video_,
      video_,
      recording,
      folder_ / "still.png",
      folder_.write("bad.mp4", "no video"),
      folder_.write("trace.json", R"([{"ph":"X","cat":"kernel","name":"k","ts":5,"dur":9}])")};
  // Those that ask for a file or quit are left out, as is the sample, which is slow for its size.
  std::vector<QAction*> actions;
  for (QAction* action : window_.commands().all()) {
    if (!action->text().endsWith(u'…')) actions.push_back(action);
  }
  for (const Command command :
       {Command::quit, Command::save, Command::open_sample, Command::four_phases, Command::next_device,
        Command::shortcuts, Command::about, Command::dark_theme})
    std::erase(actions, window_.commands()[command]);
  const QList<QCheckBox*> switches = window_.findChildren<QCheckBox*>();
  QList<QComboBox*> choices = window_.findChildren<QComboBox*>();
  choices.removeOne(&find<QComboBox>("device"));

  std::mt19937 random(7);
  const auto pick = [&](const auto& items) { return items[random() % items.size()]; };
  const auto somewhere_in = [&](const QWidget& widget) {
    return QPoint(random() % widget.width(), random() % widget.height());
  };
  auto& timeline = find<QAbstractScrollArea>("timeline");
  const std::vector<std::function<void()>> moves{
      [&] { pick(actions)->trigger(); },
      [&] { pick(actions)->trigger(); },
      [&] { pick(actions)->trigger(); },
      [&] { workspace_.player().seek(static_cast<int>(random() % 40)); },
      [&] { QTest::mouseClick(&picture_, Qt::LeftButton, {}, somewhere_in(picture_)); },
      [&] { QTest::mouseClick(timeline.viewport(), Qt::LeftButton, {}, somewhere_in(timeline)); },
      [&] { turn_wheel(somewhere_in(picture_), static_cast<int>(random() % 7) - 3); },
      [&] { pick(switches)->click(); },
      [&] {
        QComboBox* box = pick(choices);
        if (box->count() > 0) box->setCurrentIndex(static_cast<int>(random() % box->count()));
      },
      [&] {
        if (random() % 4 == 0) ui::open_path(workspace_, QString::fromStdString(pick(files)));
        if (random() % 4 == 0) workspace_.cancel();
        answer_prompt(random() % 4 == 0 ? QMessageBox::Cancel : QMessageBox::Discard);
      }};
  for (int i = 0; i < 2000; ++i) {
    pick(moves)();
    QApplication::processEvents();
  }

  answer_prompt(QMessageBox::Cancel);
  workspace_.cancel();
  for (const ui::StageChoice& stage : std::vector(workspace_.stages()))
    workspace_.set_stage({Settings(stage.settings.spec()),
                          stage.settings.spec().id == "track" || &stage.settings.spec() == &pipeline_spec()});
  open(video_);
  workspace_.points().remove_all();
  workspace_.add_points({{0, 100, 100}});
  settle();
  EXPECT_NEAR(points().at(0).track.at(10)->x, texture_.moved({0, 100, 100}, 10).x, 0.5);
  workspace_.run_everything();
  window_.close();
  EXPECT_TRUE(answer_prompt(QMessageBox::Discard));
  EXPECT_FALSE(window_.isVisible());
}

}  // namespace
}  // namespace phaselens::test
