#include "ui/picture/detection_painter.h"

#include <QPainter>
#include <ranges>

#include "ui/style/theme.h"

namespace phaselens::ui {

void paint_detections(QImage& surface, const std::vector<Box>& boxes, const Viewport& viewport,
                      bool with_labels) {
  constexpr double kLineWidth = 2;
  QPainter painter(&surface);
  QFont font = painter.font();
  font.setPixelSize(11);
  font.setWeight(QFont::DemiBold);
  painter.setFont(font);
  const QRectF seen = viewport.picture_in_view() & QRectF(QPointF(), surface.deviceIndependentSize());
  painter.setClipRect(seen);
  for (const Box& box : boxes | std::views::reverse) {
    const QColor color = to_color(box.color);
    const QRectF area =
        QRectF(viewport.to_view(QPoint(box.left, box.top)), viewport.to_view(QPoint(box.right, box.bottom)));
    painter.setPen(QPen(color, kLineWidth, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
    painter.drawRect(area);
    if (!with_labels || !area.intersects(seen)) continue;
    const QString text = to_qt(box.caption());
    QRectF tag(0, 0, painter.fontMetrics().horizontalAdvance(text) + 8, painter.fontMetrics().height() + 2);
    tag.moveTo(std::max(std::min(area.left() - kLineWidth / 2, seen.right() - tag.width()), seen.left()),
               std::max(area.top() - tag.height(), seen.top()));
    painter.fillRect(tag, color);
    painter.setPen(qGray(color.rgb()) > 128 ? Qt::black : Qt::white);
    painter.drawText(tag, Qt::AlignCenter, text);
  }
}

}  // namespace phaselens::ui
