#pragma once

#include <QWidget>
#include <optional>

#include "core/base/tracks.h"
#include "ui/picture/picture_tools.h"
#include "ui/picture/scene_painter.h"

namespace phaselens::ui {

// The picture with its overlays, and all that the mouse does on it: placing, moving and selecting points,
// zooming and panning.
class PictureView : public QWidget {
  Q_OBJECT

 public:
  explicit PictureView(Workspace& workspace);

  const Viewport& viewport() const { return viewport_; }
  void fit();
  void zoom_by(double factor);
  void set_overlays(bool trails, bool labels);
  void set_trail_frames(int frames);
  void set_solo(bool is_on);
  const OverlayOptions& overlays() const { return overlays_; }
  void set_magnifier(bool is_on);
  // Keeps the selected point in the middle.
  void set_following(bool is_on);

  // The next drag draws a line. A click calls that off.
  void begin_line();
  // Nothing while the cursor is off the picture.
  std::optional<Anchor> pointed_at() const;

  // The box that was dragged last, or else the whole picture.
  Region region() const;
  bool has_box() const { return box_.has_value(); }
  void clear_box();

  // The picture at its own size, with overlays.
  QImage snapshot() const;

 signals:
  // In picture coordinates; nothing when the cursor is off the picture.
  void cursor_moved(std::optional<QPointF> position);
  void line_drawn(const phaselens::Anchor& from, const phaselens::Anchor& to);
  // For the selected points, at a place on the screen.
  void menu_wanted(QPoint place, bool is_on_point);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void changeEvent(QEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void leaveEvent(QEvent* event) override;

 private:
  enum class Gesture : std::uint8_t { none, pan, press, move_point, box, divide, brush, line };

  void redraw();
  void follow();
  void ask_for_menu();
  QRectF picture_rect() const;
  Anchor anchor_at(QPointF in_view) const;
  std::optional<int> point_near(QPointF in_view) const;
  void click(Qt::KeyboardModifiers modifiers);
  void select_in_box(Qt::KeyboardModifiers modifiers);
  void paint_gesture(QPainter& painter) const;
  void paint_magnifier(QPainter& painter, QPointF cursor) const;

  Workspace& workspace_;
  Viewport viewport_;
  Divider divider_{workspace_, viewport_};
  Brush brush_{workspace_, viewport_};
  QWidget* cloud_;
  OverlayOptions overlays_;
  bool has_magnifier_ = false;
  bool is_following_ = false;
  bool awaits_line_ = false;
  QImage scene_;
  bool is_stale_ = true;

  Gesture gesture_ = Gesture::none;
  QPointF pressed_at_;
  Anchor pressed_anchor_;
  std::optional<int> pressed_point_;
  std::optional<QPointF> cursor_;
  std::optional<QRectF> box_;  // in picture coordinates
};

}  // namespace phaselens::ui
