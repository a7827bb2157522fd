#pragma once

#include <QAbstractScrollArea>
#include <memory>

#include "core/profile/call_tree.h"

namespace phaselens::ui {

// A call tree from the top down, each call as wide as its time. A click zooms to a call, and Backspace or a
// click on one above it goes back out.
class FlameGraph : public QAbstractScrollArea {
  Q_OBJECT

 public:
  struct Box {
    int node = 0;
    QRectF area;  // before scrolling
  };

  // The tree, with each node's children by their time. It is made off the GUI thread.
  struct Calls {
    explicit Calls(CallTree whole);

    CallTree tree;
    std::vector<int> threads;
    std::vector<std::vector<int>> children;
  };

  FlameGraph();

  // Null for none.
  void show_calls(std::shared_ptr<const Calls> calls);
  // Dims the calls of other names. An empty name dims none.
  void pick(Label name);

  // As on screen, at any size, and with nothing scrolled away at the top.
  void paint_whole(QPainter& painter, QSize size) const;

  // What its whole width stands for. It must have calls.
  Nanoseconds time_across() const;
  const std::vector<Box>& boxes() const { return boxes_; }
  const CallTree::Node& node_of(const Box& box) const { return calls_->tree.nodes()[box.node]; }

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  bool viewportEvent(QEvent* event) override;

 private:
  void zoom_to(int node);
  void lay_out_boxes();
  void add_boxes(std::span<const int> nodes, double left, int row, double pixels_per_time);
  void paint_box(QPainter& painter, const Box& box, const QRectF& area) const;
  const Box* box_at(QPointF position) const;

  std::shared_ptr<const Calls> calls_;
  int zoomed_ = CallTree::kNoNode;
  Label picked_;
  std::vector<Box> boxes_;
};

}  // namespace phaselens::ui
