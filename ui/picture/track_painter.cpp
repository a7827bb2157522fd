#include "ui/picture/track_painter.h"

#include <QPainter>

#include "ui/style/theme.h"

namespace phaselens::ui {
namespace {

using Point = PointSet::Point;

constexpr float kMarkerRadius = 5;
// Beyond this many in view, labels would hide the picture, so only a few selected points keep theirs.
constexpr std::size_t kMostLabels = 60;

Size size_of(const ShownFrame& shown) { return {shown.image.width(), shown.image.height()}; }

// A cross has its point's colour. With solo, only those of the points on show are left.
std::vector<DrawnTrack> crosses_of(const Reference& reference, std::span<const Point* const> points,
                                   bool is_solo) {
  const std::vector<NamedTrack>& truth = *reference.tracks;
  std::vector<DrawnTrack> crosses(truth.size());
  for (const Point* point : points) {
    const auto match = reference.matches.find(point->key);
    if (match != reference.matches.end())
      crosses[match->second.truth - truth.data()] = {&match->second.truth->track, point->color, false,
                                                     &point->track};
  }
  for (std::size_t i = 0; i < truth.size() && !is_solo; ++i) {
    if (crosses[i].track == nullptr) crosses[i] = {&truth[i].track, point_color(truth[i].id)};
  }
  std::erase_if(crosses, [](const DrawnTrack& cross) { return cross.track == nullptr; });
  return crosses;
}

TrackStyle style_for(const QImage& surface, const ShownFrame& shown, const Viewport& viewport) {
  const double ratio = surface.devicePixelRatio();
  const QPointF scale = viewport.scale() * ratio;
  const QPointF offset = viewport.to_view({}) * ratio;
  return {.scale_x = static_cast<float>(scale.x()),
          .scale_y = static_cast<float>(scale.y()),
          .offset_x = static_cast<float>(offset.x()),
          .offset_y = static_cast<float>(offset.y()),
          .radius = kMarkerRadius * static_cast<float>(ratio),
          .trail_frames = 0,
          .picture = size_of(shown)};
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

void begin_labels(QPainter& painter) {
  painter.setRenderHint(QPainter::Antialiasing);
  QFont font = painter.font();
  font.setPixelSize(10);
  font.setWeight(QFont::DemiBold);
  painter.setFont(font);
  painter.setBrush(QColor(16, 18, 22, 190));
}

void paint_label(QPainter& painter, QPointF at, const QString& text, std::vector<QRectF>& taken) {
  const QRectF box = place_label(at, QSizeF(painter.fontMetrics().horizontalAdvance(text) + 8, 14), taken);
  taken.push_back(box);
  painter.setPen(Qt::NoPen);
  painter.drawRoundedRect(box, 4, 4);
  painter.setPen(Qt::white);
  painter.drawText(box, Qt::AlignCenter, text);
}

void paint_labels(QImage& surface, const ShownFrame& shown, std::span<const Point* const> points,
                  const Viewport& viewport) {
  const QRectF view(QPointF(), surface.deviceIndependentSize());
  std::vector<std::pair<const Point*, QPointF>> labels;
  for (const Point* point : points) {
    const TrackSample* now = in_picture(*point, shown);
    if (now == nullptr) continue;
    if (const QPointF at = viewport.to_view({now->x, now->y}); view.contains(at))
      labels.emplace_back(point, at);
  }
  if (labels.size() > kMostLabels)
    std::erase_if(labels, [](const auto& label) { return !label.first->is_selected; });
  if (labels.size() > kMostLabels) return;

  QPainter painter(&surface);
  begin_labels(painter);
  std::vector<QRectF> taken;
  for (const auto& [point, at] : labels) {
    QString text = painter.fontMetrics().elidedText(to_qt(point->query.id), Qt::ElideRight, 120);
    const TrackSample& now = *point->track.at(shown.index);
    for (const Layer& layer : shown.layers) {
      const QString reading = layer.reading_at({now.x, now.y});
      if (now.visible && !layer.result->point_column.empty() && !reading.isEmpty()) text += " · " + reading;
    }
    paint_label(painter, at, text, taken);
  }
}

// Between the selected points, if there are just two.
void paint_distance(QImage& surface, int frame, const TrackScene& scene, const Viewport& viewport) {
  std::vector<const TrackSample*> ends;
  for (const Point& point : scene.points) {
    if (point.is_selected) ends.push_back(visible_at(point.track, frame));
  }
  if (ends.size() != 2 || ends[0] == nullptr || ends[1] == nullptr) return;
  const QLineF line(viewport.to_view({ends[0]->x, ends[0]->y}), viewport.to_view({ends[1]->x, ends[1]->y}));
  QPainter painter(&surface);
  begin_labels(painter);
  for (const QPen& pen : {QPen(QColor(0, 0, 0, 130), 3), QPen(Qt::white, 1.2, Qt::DashLine)}) {
    painter.setPen(pen);
    painter.drawLine(line);
  }
  std::vector<QRectF> taken;
  paint_label(painter, line.center(),
              to_qt(format_measure(scene.scale.between(*ends[0], *ends[1])) + ' ' + scene.scale.unit), taken);
}

}  // namespace

const TrackSample* in_picture(const Point& point, const ShownFrame& shown) {
  return sample_in_picture(point.track, shown.index, size_of(shown));
}

bool shows_only_selected(std::span<const Point> points, const OverlayOptions& options) {
  return options.is_solo && std::ranges::any_of(points, &Point::is_selected);
}

void paint_track_scene(QImage& surface, const ShownFrame& shown, const TrackScene& scene,
                       const Viewport& viewport, const OverlayOptions& options) {
  const bool is_solo = shows_only_selected(scene.points, options);
  std::vector<const Point*> points;
  std::vector<DrawnTrack> drawn;
  for (const Point& point : scene.points) {
    if (is_solo && !point.is_selected) continue;
    points.push_back(&point);
    drawn.push_back({&point.track, point.color, point.is_selected});
  }
  if (options.labels) paint_distance(surface, shown.index, scene, viewport);
  const ImageView<Bgra> pixels{reinterpret_cast<Bgra*>(surface.bits()), surface.width(), surface.height(),
                               surface.bytesPerLine()};
  TrackStyle style = style_for(surface, shown, viewport);
  if (scene.reference.tracks) {
    TrackStyle crosses = style;
    crosses.crosses = true;
    crosses.radius *= 1.2F;
    draw_tracks(pixels, shown.index, crosses_of(scene.reference, points, is_solo), crosses);
  }
  if (options.trails) style.trail_frames = options.trail_frames;
  draw_tracks(pixels, shown.index, drawn, style);
  if (options.labels) paint_labels(surface, shown, points, viewport);
}

}  // namespace phaselens::ui
