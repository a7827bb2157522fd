#pragma once

#include <gtest/gtest.h>

#include "core/media/texture_clip.h"
#include "tests/support/files.h"
#include "tests/support/running.h"
#include "ui/model/opening.h"
#include "ui/picture/picture_view.h"
#include "ui/window/main_window.h"

namespace phaselens::test {

// Presses the button if the window is asking about unsaved work.
bool answer_prompt(QMessageBox::StandardButton button);

// The real window on a clip with known motion, worked through the window system's own mouse and key events.
class Window : public testing::Test {
 protected:
  static constexpr int kFrames = 30;

  void SetUp() override;
  void TearDown() override;

  [[nodiscard]] static bool eventually(const std::function<bool()>& condition);
  // Waits until nothing is running and the playhead's picture is on show. Unsaved work in the way is
  // discarded.
  void settle();
  void open(const std::string& path);
  // Opens the recovered work, once the window has found it.
  void recover();

  QPoint on_screen(float x, float y) const;
  void click(QPoint in_picture_view, Qt::KeyboardModifiers modifiers = {});
  void click(QWidget& widget, QPoint at);
  void drag(QPoint from, QPoint to, Qt::MouseButton button = Qt::LeftButton);
  void turn_wheel(QPoint at, int notches);
  void press(const char* keys);
  // From the dropdown's open list.
  void choose(const char* box, const char* choice);
  // Types the path into the file dialog that the keys bring up.
  void choose_file(const char* keys, const std::string& path);
  void answer_file_dialog(const std::string& path);

  template <class Widget>
  Widget& find(const char* name) const {
    auto* widget = window_.findChild<QWidget*>(name);
    return dynamic_cast<Widget&>(*widget);
  }
  std::string text_of(const char* label) const;
  // Even a note that has expired since.
  std::string last_message() const;
  const std::vector<ui::PointSet::Point>& points() { return workspace_.points().points(); }

  const TempFolder folder_;
  const MovingTexture texture_{{320, 240}, 1.5F, 0.5F};
  const std::string video_ = write_clip(folder_ / "clip.mp4", texture_, kFrames);
  WatchedDevices devices_;
  ui::Workspace workspace_{built_in_operators(), devices_, "cpu"};
  ui::MainWindow window_{workspace_};
  ui::PictureView& picture_ = window_.picture();
};

}  // namespace phaselens::test
