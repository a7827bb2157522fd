#include "ui/picture/scene_painter.h"

#include <QPainter>

#include "ui/model/workspace.h"
#include "ui/picture/detection_painter.h"
#include "ui/picture/track_painter.h"
#include "ui/style/theme.h"

namespace phaselens::ui {
namespace {

// From this zoom on, pixels are shown as squares.
constexpr double kSharpZoom = 3;

void paint_picture(QImage& surface, const QImage& picture, const Viewport& viewport, double from_share = 0) {
  QPainter painter(&surface);
  const QRectF area = viewport.picture_in_view();
  if (from_share > 0) painter.setClipRect(area.adjusted(from_share * area.width(), -1, 1, 1));
  painter.setRenderHint(QPainter::SmoothPixmapTransform, viewport.zoom() < kSharpZoom);
  painter.drawImage(viewport.picture_in_view(), picture);
}

void paint_around(QImage& surface, const QRectF& picture) {
  QPainter painter(&surface);
  const QRect covered = picture.toRect().marginsRemoved(QMargins() + 2);
  for (const QRect& part : QRegion(surface.rect()) - covered) painter.fillRect(part, theme().canvas);
}

void paint_boxes(QImage& surface, const std::vector<Box>& boxes, const Viewport& viewport) {
  QPainter painter(&surface);
  // Overlapping crops share edges, so each box sits a little inside the one before.
  double inset = 1;
  for (const Box& box : boxes) {
    painter.setPen(QPen(to_color(box.color), 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
    const QRectF area(viewport.to_view(QPoint(box.left, box.top)),
                      viewport.to_view(QPoint(box.right, box.bottom)));
    painter.drawRect(area.width() >= viewport.picture_in_view().width() - 1
                         ? area.adjusted(inset, 1, -inset, -1)
                         : area.adjusted(1, inset, -1, -inset));
    inset = std::min(inset + 2, 5.0);
  }
}

}  // namespace

void paint_frame(QImage& surface, const ShownFrame& shown, const Viewport& viewport,
                 const OverlayOptions& options) {
  paint_picture(surface, shown.image, viewport);
  for (const auto& [result, overlay] : shown.layers) {
    if (!overlay.isNull())
      paint_picture(surface, overlay, viewport, result->is_after_picture ? options.divider : 0);
    result->has_detections ? paint_detections(surface, result->boxes, viewport, options.labels)
                           : paint_boxes(surface, result->boxes, viewport);
  }
}

void paint_scene(QImage& surface, Workspace& workspace, const Viewport& viewport,
                 const OverlayOptions& options) {
  const ShownFrame& shown = workspace.player().shown();
  paint_around(surface, shown.image.isNull() ? QRectF() : viewport.picture_in_view());
  if (shown.image.isNull()) return;
  paint_frame(surface, shown, viewport, options);
  if (!workspace.can_edit_points()) return;
  const PointSet& points = workspace.points();
  paint_track_scene(surface, shown, {points.points(), workspace.reference(), points.scale()}, viewport,
                    options);
}

}  // namespace phaselens::ui
