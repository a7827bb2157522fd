#pragma once

#include <QPixmap>
#include <QWidget>

#include "ui/panels/frame_axis.h"

namespace phaselens::ui {

class Workspace;

// A quantity of the selected points over the in and out range. Clicking it moves the playhead.
class TrackPlot : public QWidget {
 public:
  enum class Quantity : std::uint8_t { position, speed, confidence, distance };

  // A line, which breaks where it has no value.
  struct Curve {
    QColor color;
    std::function<std::optional<double>(int frame)> value_at;
  };

  // Curves on one vertical axis.
  struct Graph {
    QString title;  // with the unit
    std::vector<Curve> curves = {};
    bool starts_at_zero = false;
    // So that a point that stands still does not look as if it shook.
    double least_span = 0;
  };

  explicit TrackPlot(Workspace& workspace);

  void set_quantity(Quantity quantity);
  // They are valid until the points change.
  std::vector<Graph> graphs() const;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void changeEvent(QEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;

 private:
  void refresh();
  void replot();
  FrameAxis axis_of(int graph, int count) const;

  Workspace& workspace_;
  Quantity quantity_ = Quantity::position;
  QPixmap plotted_;  // so that a moving playhead redraws no curve
  std::vector<FrameAxis> axes_;
};

}  // namespace phaselens::ui
