#include "ui/panels/chart_source.h"

#include "ui/style/theme.h"

namespace phaselens::ui {

Legend legend_of(std::span<const Span> spans) {
  Legend legend;
  for (const Phase phase : kPhases) {
    if (std::ranges::find(spans, phase, &Span::phase) != spans.end())
      legend.emplace_back(to_qt(phase_name(phase)), phase_color(phase));
  }
  return legend;
}

int paint_legend(QPainter& painter, const QRect& room, const Legend& legend) {
  constexpr int kSwatch = 9;
  constexpr int kGap = 12;
  const QFontMetrics metrics = painter.fontMetrics();
  QPoint next = room.topLeft();
  painter.setPen(theme().muted);
  for (const auto& [name, color] : legend) {
    const int indent = color.isValid() ? kSwatch + 4 : 0;
    const int width = indent + metrics.horizontalAdvance(name);
    if (next.x() > room.left() && next.x() + width > room.right())
      next = {room.left(), next.y() + metrics.height()};
    if (color.isValid())
      painter.fillRect(next.x(), next.y() + metrics.ascent() - kSwatch, kSwatch, kSwatch, color);
    painter.drawText(next + QPoint(indent, metrics.ascent()), name);
    next.rx() += width + kGap;
  }
  return next.y() + metrics.height() - room.top();
}

}  // namespace phaselens::ui
