#pragma once

#include <QWidget>

#include "ui/model/result_pair.h"
#include "ui/picture/viewport.h"

namespace phaselens::ui {

// The results of two runs, side by side or wiped. They zoom and pan together, and a drag moves the wipe.
class PairView : public QWidget {
 public:
  PairView(Workspace& workspace, ResultPair& pair);

  const ResultPair& pair() const { return pair_; }
  void fit();
  void zoom_by(double factor);
  double zoom() const { return viewport_.zoom(); }

  // Where a side's picture would lie if nothing covered it.
  QRectF picture_in_view(int side) const {
    return viewport_.picture_in_view().translated(pane(side).topLeft());
  }

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void leaveEvent(QEvent* event) override;

 private:
  bool is_wiped() const { return pair_.layout() == PairLayout::wipe; }
  QRect pane(int side) const;
  // The part of its pane that the wipe leaves.
  QRect visible_part(int side) const;
  QPointF in_pane(QPointF in_view) const;
  void place();
  QImage render(int side) const;
  void paint_caption(QPainter& painter, int side) const;
  void paint_color_bars(QPainter& painter, int side) const;

  Workspace& workspace_;
  ResultPair& pair_;
  Viewport viewport_;
  double wipe_ = 0.5;  // as a share of the view's width
  std::optional<QPointF> cursor_;
};

}  // namespace phaselens::ui
