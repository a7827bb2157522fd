#include "ui/picture/scene_painter.h"

#include <QPainter>

#include "core/ops/track/task/track_drawing.h"
#include "ui/model/workspace.h"
#include "ui/picture/detection_painter.h"
#include "ui/style/theme.h"

namespace phaselens::ui {
namespace {

constexpr float kMarkerRadius = 5;
// Beyond this many in view, labels would hide the picture, so only a few selected points keep theirs.
constexpr std::size_t kMostLabels = 60;
// From this zoom on, pixels are shown as squares.
constexpr double kSharpZoom = 3;

void paint_picture(QImage& surface, const QImage& picture, const Viewport& viewport, double from_share = 0) {
  QPainter painter(&surface);
  const QRectF area = viewport.picture_in_view();
  if (from_share > 0) painter.setClipRect(area.adjusted(from_share * area.width(), -1, 1, 1));
  painter.setRenderHint(QPainter::SmoothPixmapTransform, viewport.zoom() < kSharpZoom);
  painter.drawImage(viewport.picture_in_view(), picture);
}

void paint_tracks(QImage& surface, Workspace& workspace, const Viewport& viewport, bool trails) {
  const double ratio = surface.devicePixelRatio();
  const QPointF scale = viewport.scale() * ratio;
  const QPointF offset = viewport.to_view({}) * ratio;
  TrackStyle style{static_cast<float>(scale.x()), static_cast<float>(scale.y()),
                   static_cast<float>(offset.x()), static_cast<float>(offset.y()),
                   kMarkerRadius * static_cast<float>(ratio)};
  const ImageView<Bgra> pixels{reinterpret_cast<Bgra*>(surface.bits()), surface.width(), surface.height(),
                               surface.bytesPerLine()};
  const int frame = workspace.player().shown().index;

  std::vector<DrawnTrack> drawn;
  if (const auto& layer = workspace.reference().tracks) {
    for (const NamedTrack& named : *layer) drawn.push_back({&named.track, point_color(named.id)});
    TrackStyle crosses = style;
    crosses.trails = false;
    crosses.crosses = true;
    crosses.radius *= 1.2F;
    draw_tracks(pixels, frame, drawn, crosses);
    drawn.clear();
  }
  for (const PointSet::Point& point : workspace.points().points()) {
    drawn.push_back({&point.track, point.color, point.is_selected});
  }
  style.trails = trails;
  draw_tracks(pixels, frame, drawn, style);
}

// At the first corner of its point where it covers no other label.
QRectF place_label(QPointF point, QSizeF size, std::span<const QRectF> taken) {
  const double left = -7 - size.width();
  const std::array<QPointF, 4> corners{{{7, -19}, {7, 5}, {left, -19}, {left, 5}}};
  for (const QPointF corner : corners) {
    const QRectF box(point + corner, size);
    if (std::ranges::none_of(taken, [&](const QRectF& other) { return other.intersects(box); })) return box;
  }
  return {point + corners[0], size};
}

void paint_labels(QImage& surface, Workspace& workspace, const Viewport& viewport) {
  const QRectF view(QPointF(), surface.deviceIndependentSize());
  std::vector<std::pair<const PointSet::Point*, QPointF>> labels;
  for (const PointSet::Point& point : workspace.points().points()) {
    const TrackSample* now = point.track.at(workspace.player().shown().index);
    if (now == nullptr) continue;
    if (const QPointF at = viewport.to_view({now->x, now->y}); view.contains(at))
      labels.emplace_back(&point, at);
  }
  if (labels.size() > kMostLabels)
    std::erase_if(labels, [](const auto& label) { return !label.first->is_selected; });
  if (labels.size() > kMostLabels) return;

  QPainter painter(&surface);
  painter.setRenderHint(QPainter::Antialiasing);
  QFont font = painter.font();
  font.setPixelSize(10);
  font.setWeight(QFont::DemiBold);
  painter.setFont(font);
  painter.setBrush(QColor(16, 18, 22, 190));
  std::vector<QRectF> taken;
  for (const auto& [point, at] : labels) {
    QString text = painter.fontMetrics().elidedText(to_qt(point->query.id), Qt::ElideRight, 120);
    const ShownFrame& shown = workspace.player().shown();
    const TrackSample& now = *point->track.at(shown.index);
    for (const Layer& layer : shown.layers) {
      const QString reading = layer.reading_at({now.x, now.y});
      if (now.visible && !layer.result->point_column.empty() && !reading.isEmpty()) text += " · " + reading;
    }
    const QRectF box = place_label(at, QSizeF(painter.fontMetrics().horizontalAdvance(text) + 8, 14), taken);
    taken.push_back(box);
    painter.setPen(Qt::NoPen);
    painter.drawRoundedRect(box, 4, 4);
    painter.setPen(Qt::white);
    painter.drawText(box, Qt::AlignCenter, text);
  }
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

void paint_scene(QImage& surface, Workspace& workspace, const Viewport& viewport,
                 const OverlayOptions& options) {
  surface.fill(theme().canvas);
  const QImage& picture = workspace.player().shown().image;
  if (picture.isNull()) return;
  paint_picture(surface, picture, viewport);
  for (const auto& [result, overlay] : workspace.player().shown().layers) {
    if (!overlay.isNull())
      paint_picture(surface, overlay, viewport, result->is_after_picture ? options.divider : 0);
    result->has_detections ? paint_detections(surface, result->boxes, viewport, options.labels)
                           : paint_boxes(surface, result->boxes, viewport);
  }
  if (!workspace.can_edit_points()) return;
  paint_tracks(surface, workspace, viewport, options.trails);
  if (options.labels) paint_labels(surface, workspace, viewport);
}

}  // namespace phaselens::ui
