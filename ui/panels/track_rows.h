#pragma once

#include "ui/panels/points_table.h"

namespace phaselens::ui {

// The track editor's rows. In the lanes a drag selects a stretch or moves an anchor. The ruler above them
// seeks and zooms.
class TrackRows final : public PointsTable {
 public:
  explicit TrackRows(Workspace& workspace);

 protected:
  FrameRange shown_frames() const override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void paintEvent(QPaintEvent* event) override;

 private:
  class Ruler;

  // The left button is down in a lane.
  struct Drag {
    QPoint from;
    int row = 0;
    int first_frame = 0;
    bool holds_anchor = false;
    bool has_moved = false;
  };

  std::optional<int> anchor_frame_near(QPoint place) const;
  void go_to(int frame);
  void drop_anchor(const Drag& drag, int frame);
  void zoom_or_pan(const QWheelEvent& event, bool zooms);
  void show_frames(int first, int count);
  void keep_playhead_in_view();

  std::optional<FrameRange> zoomed_;
  std::optional<Drag> drag_;
};

}  // namespace phaselens::ui
