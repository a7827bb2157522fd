#include "ui/panels/track_lane.h"

#include "ui/style/theme.h"

namespace phaselens::ui {
namespace {

// From the worst to the best.
enum class Sight : std::uint8_t { hidden, weak, sound, unknown };

// Where a pixel stands for several frames, it shows the worst, so that a short loss is seen.
Sight sight_between(const Track& track, int first, int last) {
  constexpr int kMostProbes = 32;
  Sight worst = Sight::unknown;
  for (int frame = first; frame <= last; frame += 1 + (last - first) / kMostProbes) {
    const TrackSample* sample = track.at(frame);
    if (sample == nullptr) continue;
    const bool is_weak = sample->confidence < kWeakConfidence;
    worst = std::min(worst, sample->visible == 0 ? Sight::hidden : is_weak ? Sight::weak : Sight::sound);
  }
  return worst;
}

void paint_sights(QPainter& painter, const FrameAxis& axis, const Track& track, const QColor& color) {
  const QRect& area = axis.area;
  // In slices of a frame, or of a pixel where that is wider.
  const int frames = std::max(1, static_cast<int>(1 / axis.frame_width()));
  const auto sight_at = [&](int first) { return sight_between(track, first, first + frames - 1); };
  for (int first = axis.frames.begin, end = first; first < axis.frames.end; first = end) {
    const Sight sight = sight_at(first);
    while (end < axis.frames.end && sight_at(end) == sight) end += frames;
    const int left = qRound(axis.left_of(first));
    const int right = qRound(axis.left_of(std::min(end, axis.frames.end)));
    if (sight == Sight::unknown) continue;
    const int height = sight == Sight::hidden ? 1 : area.height() / (sight == Sight::weak ? 2 : 1);
    painter.fillRect(left, area.top() + (area.height() - height) / 2, std::max(1, right - left), height,
                     sight == Sight::hidden ? theme().muted : color);
  }
}

}  // namespace

void paint_lane(QPainter& painter, const FrameAxis& axis, const PointSet::Point& point) {
  paint_sights(painter, axis, point.track, to_color(point.color).darker(theme().is_dark ? 115 : 125));
  const FrameRange extent = point.edits.extent;
  for (const auto& [frames, is_visible] : point.edits.marks) {
    const QRectF marked = axis.area_of(overlap(frames, extent));
    if (marked.isEmpty()) continue;
    painter.setPen(is_visible ? theme().text : theme().muted);
    painter.setBrush(is_visible ? QBrush() : QBrush(theme().muted, Qt::BDiagPattern));
    painter.drawRect(marked.adjusted(0, 0, -1, -1));
  }
  for (const int edge : {extent.begin, extent.end}) {
    if (edge > axis.frames.begin && edge < axis.frames.end)
      painter.fillRect(QRectF(axis.left_of(edge) - 1, axis.area.top() - 2, 2, axis.area.height() + 4),
                       theme().text);
  }
  for (const Anchor& anchor : point.query.corrections) paint_anchor(painter, axis, anchor.frame, Qt::white);
  paint_anchor(painter, axis, point.query.at.frame, to_color(point.color));
}

void paint_anchor(QPainter& painter, const FrameAxis& axis, int frame, const QColor& fill) {
  if (!axis.frames.contains(frame)) return;
  const QPointF middle(axis.middle_of(frame), QRectF(axis.area).center().y());
  const double reach = axis.area.height() / 2.0 + 1;
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(QColor(16, 18, 22), 1.2));
  painter.setBrush(fill);
  painter.drawPolygon(QPolygonF({middle + QPointF(0, -reach), middle + QPointF(reach, 0),
                                 middle + QPointF(0, reach), middle + QPointF(-reach, 0)}));
  painter.restore();
}

void dim_outside(QPainter& painter, const FrameAxis& axis, FrameRange frames) {
  QColor veil = theme().panel;
  veil.setAlpha(165);
  for (const FrameRange part : {FrameRange{0, frames.begin}, FrameRange{frames.end, axis.frames.end}})
    painter.fillRect(axis.area_of(overlap(part, axis.frames)), veil);
}

}  // namespace phaselens::ui
