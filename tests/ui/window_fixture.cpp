#include "tests/ui/window_fixture.h"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QApplication>
#include <QComboBox>
#include <QDir>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QSettings>
#include <QTest>
#include <QWheelEvent>

#include "app/operators.h"

namespace phaselens::test {

bool answer_prompt(QMessageBox::StandardButton button) {
  auto* prompt = qobject_cast<QMessageBox*>(QApplication::activeModalWidget());
  if (prompt != nullptr) prompt->button(button)->click();
  return prompt != nullptr;
}

void Window::SetUp() {
  // What an earlier test's window left unsaved.
  QFileInfo(ui::new_private_path()).dir().removeRecursively();
  window_.resize(1366, 768);
  window_.show();
  ASSERT_TRUE(QTest::qWaitForWindowActive(&window_));
  ASSERT_TRUE(eventually([&] { return !workspace_.devices().empty(); }));
  open(video_);
}

void Window::TearDown() { QSettings().clear(); }

bool Window::eventually(const std::function<bool()>& condition) {
  return QTest::qWaitFor(condition, 120'000);
}

void Window::settle() {
  const ui::Player& player = workspace_.player();
  EXPECT_TRUE(eventually([&] {
    answer_prompt(QMessageBox::Discard);
    return !workspace_.tasks().is_busy() && !workspace_.engine().is_running() &&
           player.shown().index == player.playhead() && !player.awaits_layers() &&
           player.shown().image.width() == workspace_.clip()->info().size.width;
  }));
  window_.repaint();
}

void Window::open(const std::string& path) {
  ui::open_path(workspace_, QString::fromStdString(path));
  settle();
}

void Window::recover() {
  QAction* action = window_.commands()[ui::Command::recover];
  ASSERT_TRUE(eventually([&] { return action->isEnabled(); }));
  action->trigger();
  settle();
}

QPoint Window::on_screen(float x, float y) const { return picture_.viewport().to_view({x, y}).toPoint(); }

void Window::click(QPoint in_picture_view, Qt::KeyboardModifiers modifiers) {
  QTest::mouseClick(window_.windowHandle(), Qt::LeftButton, modifiers,
                    picture_.mapTo(&window_, in_picture_view));
}

void Window::click(QWidget& widget, QPoint at) {
  QTest::mouseClick(window_.windowHandle(), Qt::LeftButton, {}, widget.mapTo(&window_, at));
}

void Window::drag(QPoint from, QPoint to, Qt::MouseButton button) {
  QTest::mousePress(window_.windowHandle(), button, {}, picture_.mapTo(&window_, from));
  for (const QPoint at : {(from + to) / 2, to})
    QTest::mouseMove(window_.windowHandle(), picture_.mapTo(&window_, at));
  picture_.repaint();
  QTest::mouseRelease(window_.windowHandle(), button, {}, picture_.mapTo(&window_, to));
}

void Window::turn_wheel(QPoint at, int notches) {
  QWheelEvent event(at, picture_.mapToGlobal(at), {}, {0, 120 * notches}, {}, {}, Qt::NoScrollPhase, false);
  QApplication::sendEvent(&picture_, &event);
}

void Window::press(const char* keys) {
  window_.activateWindow();
  ASSERT_TRUE(QTest::qWaitForWindowActive(&window_));
  QTest::keySequence(window_.windowHandle(), QKeySequence(keys));
}

void Window::choose(const char* box, const char* choice) {
  auto& combo = find<QComboBox>(box);
  combo.showPopup();
  const int row = combo.findText(choice, Qt::MatchStartsWith);
  ASSERT_GE(row, 0) << choice;
  combo.view()->setCurrentIndex(combo.model()->index(row, 0));
  QTest::keyClick(combo.view(), Qt::Key_Return);
  settle();
}

void Window::choose_file(const char* keys, const std::string& path) {
  SCOPED_TRACE(keys);
  press(keys);
  answer_file_dialog(path);
}

void Window::answer_file_dialog(const std::string& path) {
  auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget());
  ASSERT_NE(dialog, nullptr);
  auto* name = dialog->findChild<QLineEdit*>("fileNameEdit");
  name->setText(QString::fromStdString(path));
  QTest::keyClick(name, Qt::Key_Return);
  settle();
}

std::string Window::text_of(const char* label) const {
  const QLabel& found = find<QLabel>(label);
  return found.isVisible() ? found.text().toStdString() : "";
}

std::string Window::last_message() const { return find<QLabel>("message").text().toStdString(); }

}  // namespace phaselens::test
