#pragma once

#include <QApplication>
#include <QTest>

#include "tests/ui/window_fixture.h"
#include "ui/panels/points_table.h"

namespace phaselens::test {

// The window with the track editor in front.
class TrackEditing : public Window {
 protected:
  void SetUp() override {
    Window::SetUp();
    press("Ctrl+Return");
    QApplication::processEvents();
  }

  // Types into the dialog that is open, and presses Return.
  void answer(const QString& text) {
    QWidget* dialog = QApplication::activeModalWidget();
    ASSERT_NE(dialog, nullptr);
    ASSERT_TRUE(QTest::qWaitForWindowActive(dialog));
    QTest::keyClicks(dialog->focusWidget(), text);
    QTest::keyClick(dialog->focusWidget(), Qt::Key_Return);
    settle();
  }

  void go_to(int frame) {
    press("Ctrl+G");
    answer(QString::number(frame));
  }

  ui::PointsTable& rows() const { return find<ui::PointsTable>("track-rows"); }

  // In the window's coordinates.
  QPoint in_lane(int row, int frame) const {
    const QPoint at(qRound(rows().axis().middle_of(frame)),
                    rows().rowViewportPosition(row) + rows().rowHeight(row) / 2);
    return rows().viewport()->mapTo(&window_, at);
  }

  void drag_in_window(QPoint from, QPoint to) {
    drag(picture_.mapFrom(&window_, from), picture_.mapFrom(&window_, to));
  }

  void click_row(int row, Qt::KeyboardModifiers modifiers = {}) {
    const QPoint at = rows().visualRect(rows().model()->index(row, 0)).center();
    QTest::mouseClick(window_.windowHandle(), Qt::LeftButton, modifiers,
                      rows().viewport()->mapTo(&window_, at));
  }

  void right_click_and_choose(QPoint in_window, const QString& entry) {
    QTest::mouseClick(window_.windowHandle(), Qt::RightButton, {}, in_window);
    auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
    ASSERT_NE(menu, nullptr);
    const QList<QAction*> actions = menu->actions();
    const auto action =
        std::ranges::find_if(actions, [&](QAction* own) { return own->text().startsWith(entry); });
    ASSERT_NE(action, actions.end()) << entry.toStdString();
    const QPoint at = menu->actionGeometry(*action).center();
    QTest::mouseMove(menu->windowHandle(), at);
    QTest::mouseClick(menu->windowHandle(), Qt::LeftButton, {}, at);
    settle();
  }

  void add_points(std::initializer_list<QPointF> places) {
    for (const QPointF place : places)
      click(on_screen(static_cast<float>(place.x()), static_cast<float>(place.y())));
    settle();
  }

  QPoint marker_of(int index) {
    const TrackSample& now = *points().at(index).track.at(workspace_.player().playhead());
    return on_screen(now.x, now.y);
  }
};

}  // namespace phaselens::test
