#include <QApplication>
#include <QFileDialog>
#include <QTest>
#include <csignal>
#include <random>

#include "app/operators.h"
#include "tests/support/process.h"
#include "tests/ui/window_fixture.h"

namespace phaselens::test {
namespace {

using ui::Command;

// Each life of the window is a process of its own, which ends by quitting or by a real kill. Its user adds
// points with names of their own, and a ledger has a file for each that they have not knowingly given up.
class Life {
 public:
  Life(const QString& folder, int seed) : folder_(folder), seed_(seed), random_(seed) {
    window_.show();
    window_.offer_recovery();
  }

  void act_at_random() {
    const std::vector<std::function<void()>> moves{
        [&] { add_point(); },
        [&] { add_point(); },
        [&] { add_point(); },
        [&] { remove_point(); },
        [&] { ui::open_path(workspace_, any_file("*.mp4")); },
        [&] { ui::open_path(workspace_, any_file("*.phaselens")); },
        [&] { trigger(Command::recover); },
        [&] { trigger(random_() % 3 == 0 ? Command::save_recording : Command::save); },
        [&] { trigger(random_() % 2 == 0 ? Command::stop : Command::play); }};
    for (int step = 0; step < 120; ++step) {
      if (!answer_dialog()) moves[random_() % moves.size()]();
      QTest::qWait(static_cast<int>(random_() % 8));
    }
  }

  void quit() {
    while (window_.isVisible()) {
      if (!answer_dialog() && !workspace_.tasks().is_busy()) trigger(Command::quit);
      QTest::qWait(5);
    }
  }

  // A kill may take the last moment's edits, so it comes once the autosaver has caught up by itself.
  void get_killed() {
    ASSERT_TRUE(QTest::qWaitFor([&] { return is_all_on_disk(); }, 60'000));
    // The mark that it was edited is made on another thread.
    window_.autosaver().files().flush().wait();
    std::raise(SIGKILL);
  }

  // By the window's own commands: all the work that it can recover, and then each recording.
  std::set<QString> find_all_points() {
    std::set<QString> found;
    const auto look = [&] {
      EXPECT_TRUE(QTest::qWaitFor(
          [&] { return !answer_prompt(QMessageBox::Discard) && !workspace_.tasks().is_busy(); }, 60'000));
      for (const Query& query : workspace_.points().queries()) found.insert(QString::fromStdString(query.id));
    };
    const auto wait_for_files = [&] {
      for (int round = 0; round < 2; ++round) {
        window_.autosaver().files().flush().wait();
        QApplication::processEvents();
      }
    };
    for (wait_for_files(); ui::find_recoverable().is_from_crash; wait_for_files()) {
      trigger(Command::recover);
      look();
    }
    for (const QFileInfo& file : folder_.entryInfoList({"*.phaselens"})) {
      ui::open_path(workspace_, file.filePath());
      look();
    }
    return found;
  }

  QStringList ledger() const { return folder_.entryList({"point-*"}); }

 private:
  void trigger(Command command) const { window_.commands()[command]->trigger(); }

  QString any_file(const QString& pattern) {
    const QStringList names = folder_.entryList({pattern});
    return folder_.filePath(names.isEmpty() ? "missing" : names[random_() % names.size()]);
  }

  QString new_name(const char* kind) { return QString("%1-%2-%3").arg(kind).arg(seed_).arg(++serial_); }

  void add_point() {
    if (!workspace_.can_edit_points()) return;
    const QString id = new_name("point");
    workspace_.add_queries({{id.toStdString(), {0, 30, 20}}});
    QFile(folder_.filePath(id)).open(QIODevice::WriteOnly);
  }

  void remove_point() {
    if (!workspace_.can_edit_points() || workspace_.points().points().empty()) return;
    folder_.remove(QString::fromStdString(workspace_.points().points()[0].query.id));
    workspace_.points().select(std::array{0});
    trigger(Command::remove_selected);
  }

  // Discarding gives up the points on show that are in no recording.
  void strike_unsaved_points() {
    const std::set<QString> saved = points_in(folder_);
    for (const Query& query : workspace_.points().queries()) {
      if (const QString id = QString::fromStdString(query.id); !saved.contains(id)) folder_.remove(id);
    }
  }

  bool answer_dialog() {
    QWidget* modal = QApplication::activeModalWidget();
    if (auto* dialog = qobject_cast<QFileDialog*>(modal)) {
      // One name in four cannot be written.
      const QString name = (random_() % 4 == 0 ? "missing/" : "") + new_name("work") + ".phaselens";
      dialog->reject();
      if (random_() % 4 > 0) emit dialog->fileSelected(folder_.filePath(name));
    } else if (modal != nullptr) {
      const auto button = std::array{QMessageBox::Save, QMessageBox::Save, QMessageBox::Cancel,
                                     QMessageBox::Discard}[random_() % 4];
      if (button == QMessageBox::Discard) strike_unsaved_points();
      answer_prompt(button);
    }
    return modal != nullptr;
  }

  static std::set<QString> points_in(const QDir& folder) {
    std::set<QString> ids;
    for (const QFileInfo& file : folder.entryInfoList({"work-*.phaselens", "unsaved-*.phaselens"})) {
      try {
        for (const Query& query : open_recording(file.filePath().toStdString()).queries)
          ids.insert(QString::fromStdString(query.id));
      } catch (const Error&) {
        // Only a private file may go while it is being read.
        EXPECT_FALSE(QFileInfo::exists(file.filePath()));
      }
    }
    return ids;
  }

  bool is_all_on_disk() const {
    std::set<QString> ids = points_in(folder_);
    ids.merge(points_in(QFileInfo(ui::new_private_path()).dir()));
    return std::ranges::all_of(ledger(), [&](const QString& id) { return ids.contains(id); });
  }

  QDir folder_;
  int seed_;
  int serial_ = 0;
  std::mt19937 random_;
  WatchedDevices devices_;
  ui::Workspace workspace_{built_in_operators(), devices_, "cpu"};
  ui::MainWindow window_{workspace_};
};

TEST(RandomLives, LoseNoPointThatWasNotKnowinglyDiscarded) {
  const QByteArray own_home = qgetenv("XDG_DATA_HOME");
  if (const QByteArray folder = qgetenv("PHASELENS_TEST_LIFE_FOLDER"); !folder.isEmpty()) {
    qputenv("XDG_DATA_HOME", folder);
    const int seed = qEnvironmentVariableIntValue("PHASELENS_TEST_LIFE_SEED");
    Life life(folder, seed);
    life.act_at_random();
    seed % 3 == 0 ? life.quit() : life.get_killed();
    return;
  }
  const TempFolder folder;
  for (const char* name : {"a.mp4", "b.mp4"}) write_clip(folder / name, {{64, 48}}, 6);
  const int first_seed = qEnvironmentVariableIntValue("PHASELENS_TEST_LIFE_SEED");
  // On a slow machine, a life adds few points.
  const auto needs_more = [&](int lives) {
    const QDir ledger(QString::fromStdString(folder.path()), "point-*");
    return lives < 6 || (lives < 30 && ledger.count() <= 10);
  };
  for (int seed = first_seed; needs_more(seed - first_seed); ++seed) {
    // A killed life cannot remove its own temporary files.
    const Finished life =
        run({"env", "TMPDIR=" + folder.path(), "PHASELENS_TEST_LIFE_FOLDER=" + folder.path(),
             "PHASELENS_TEST_LIFE_SEED=" + std::to_string(seed), built_program("phaselens-window-tests"),
             "--gtest_filter=RandomLives.*"});
    ASSERT_EQ(life.status, seed % 3 == 0 ? 0 : 128 + SIGKILL) << "seed " << seed << '\n'
                                                              << life.out << life.err;
  }
  qputenv("XDG_DATA_HOME", folder.path().c_str());
  {
    Life last(QString::fromStdString(folder.path()), 0);
    const std::set<QString> found = last.find_all_points();
    EXPECT_GT(last.ledger().size(), 10);
    for (const QString& id : last.ledger()) EXPECT_TRUE(found.contains(id)) << id.toStdString();
  }
  qputenv("XDG_DATA_HOME", own_home);
}

}  // namespace
}  // namespace phaselens::test
