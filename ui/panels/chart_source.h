#pragma once

#include <QPainter>
#include <span>

#include "core/profile/span.h"

namespace phaselens::ui {

// A page whose chart can be exported.
class ChartSource {
 public:
  virtual ~ChartSource() = default;

  // With axes and legend, and without the playhead or controls. SVG is written without clipping, so nothing
  // may rely on it.
  virtual void paint_chart(QPainter& painter, QSize size) = 0;
};

// An entry without a colour is plain text.
using Legend = QList<std::pair<QString, QColor>>;

// Of the phases that some of the spans have.
Legend legend_of(std::span<const Span> spans);

// From the room's top, on as many lines as it takes. Gives their height.
int paint_legend(QPainter& painter, const QRect& room, const Legend& legend);

}  // namespace phaselens::ui
