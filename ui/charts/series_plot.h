#pragma once

#include <QColor>
#include <QList>
#include <QPainter>
#include <QPointF>
#include <memory>

namespace phaselens::ui {

struct PlotSeries {
  QColor color;
  QList<QPointF> points;
  double width = 1.4;  // of a line
};

// Draws series with Qt Charts, which no other file names: it is GPLv3, and deprecated. Give it no more
// points than there are pixels.
class SeriesPlot {
 public:
  enum class Kind : std::uint8_t {
    lines,
    stacked_areas,  // each series holds the top of its layer, from the lowest up
  };

  explicit SeriesPlot(Kind kind);
  ~SeriesPlot();

  // `range` is the data that the area spans, with y growing upwards. The points must lie within it.
  void paint(QPainter& painter, const QRect& area, const QList<PlotSeries>& series, const QRectF& range);

 private:
  class Chart;
  std::unique_ptr<Chart> chart_;
};

}  // namespace phaselens::ui
