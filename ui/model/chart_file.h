#pragma once

#include <QPainter>
#include <functional>

namespace phaselens::ui {

class Workspace;

// A chart's size on paper. Its text is 9 points high at any size.
struct ChartSize {
  QSizeF millimetres{170, 90};
  int dots_per_inch = 300;  // of a PNG

  QSize pixels() const;
};

using PaintChart = std::function<void(QPainter&, QSize)>;

// As SVG, PDF or PNG by the path's ending. It is painted at once, on white, and written in the background.
void export_chart(Workspace& workspace, const QString& path, ChartSize size, const PaintChart& paint);

}  // namespace phaselens::ui
