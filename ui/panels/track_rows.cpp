#include "ui/panels/track_rows.h"

#include <QHeaderView>
#include <QMouseEvent>

#include "ui/model/point_edits.h"
#include "ui/model/workspace.h"
#include "ui/panels/points_model.h"
#include "ui/panels/track_lane.h"
#include "ui/style/theme.h"

namespace phaselens::ui {
namespace {

// In pixels.
constexpr double kGrabRadius = 5;
constexpr int kDragThreshold = 4;

constexpr int kFewestFrames = 10;
constexpr double kZoomPerWheelNotch = 1.3;

}  // namespace

// Frame numbers over the lanes' part of the header.
class TrackRows::Ruler final : public QWidget {
 public:
  explicit Ruler(TrackRows& rows) : QWidget(rows.horizontalHeader()), rows_(rows) {
    setObjectName("ruler");
    setToolTip("Drag to move the playhead. The wheel zooms, and pans with Shift");
    const QHeaderView* header = rows.horizontalHeader();
    const auto cover = [this, header] {
      setGeometry(header->sectionViewportPosition(PointsModel::kLane), 0,
                  header->sectionSize(PointsModel::kLane), header->height() - 1);
    };
    connect(header, &QHeaderView::sectionResized, this, cover);
    connect(header, &QHeaderView::geometriesChanged, this, cover);
  }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    painter.fillRect(rect(), theme().panel);
    painter.translate(-x(), 0);
    FrameAxis axis = rows_.axis();
    axis.area.setHeight(height());
    const Player& player = rows_.workspace().player();
    if (player.has_range())
      painter.fillRect(axis.area_of(player.range()).adjusted(0, height() - 3, 0, 0), theme().accent);
    const QRectF playhead = label_at(axis, player.playhead());
    painter.setPen(theme().muted);
    for (const int frame : axis.ticks()) {
      painter.fillRect(static_cast<int>(axis.middle_of(frame)), height() - 4, 1, 4, theme().muted);
      if (const QRectF label = label_at(axis, frame); !label.intersects(playhead))
        painter.drawText(label, Qt::AlignCenter, QString::number(frame));
    }
    if (!axis.frames.contains(player.playhead())) return;
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme().text);
    painter.drawRoundedRect(playhead, 3, 3);
    painter.setPen(theme().panel);
    painter.drawText(playhead, Qt::AlignCenter, QString::number(player.playhead()));
  }

  void mousePressEvent(QMouseEvent* event) override { mouseMoveEvent(event); }
  void mouseReleaseEvent(QMouseEvent* /*event*/) override {}
  void mouseMoveEvent(QMouseEvent* event) override {
    if (event->buttons().testFlag(Qt::LeftButton))
      rows_.go_to(rows_.axis().frame_at(event->position().x() + x()));
  }
  void wheelEvent(QWheelEvent* event) override {
    rows_.zoom_or_pan(*event, !event->modifiers().testFlag(Qt::ShiftModifier));
  }

 private:
  QRectF label_at(const FrameAxis& axis, int frame) const {
    const double wide = fontMetrics().horizontalAdvance(QString::number(frame)) + 8;
    const double left =
        std::max<double>(x(), std::min(axis.middle_of(frame) - wide / 2, x() + width() - wide));
    return {left, 2, wide, height() - 6.0};
  }

  TrackRows& rows_;
};

TrackRows::TrackRows(Workspace& workspace) : PointsTable(workspace, Detail::groups) {
  setObjectName("track-rows");
  setMouseTracking(true);
  auto* ruler = new Ruler(*this);
  connect(&workspace.player(), &Player::playhead_moved, this, [this, ruler] {
    keep_playhead_in_view();
    ruler->update();
  });
  const auto fit_range = [this, ruler, &workspace] {
    const FrameRange range = workspace.player().range();
    const int margin = std::max(kFewestFrames / 2, range.count() / 4);
    show_frames(range.begin - margin, range.count() + 2 * margin);
    ruler->update();
  };
  connect(&workspace.player(), &Player::range_changed, this, fit_range);
  connect(&workspace, &Workspace::clip_changed, this, fit_range);
  connect(&workspace.points(), &PointSet::rearranged, this, [this] { drag_.reset(); });
}

FrameRange TrackRows::shown_frames() const { return zoomed_.value_or(PointsTable::shown_frames()); }

void TrackRows::show_frames(int first, int count) {
  const int all = workspace().player().frames();
  first = std::max(0, std::min(first, all - count));
  zoomed_ = count < all ? std::optional(FrameRange{first, first + count}) : std::nullopt;
  viewport()->update();
  horizontalHeader()->update();
}

void TrackRows::keep_playhead_in_view() {
  const int playhead = workspace().player().playhead();
  if (zoomed_ && !zoomed_->contains(playhead)) show_frames(playhead - zoomed_->count() / 2, zoomed_->count());
}

void TrackRows::zoom_or_pan(const QWheelEvent& event, bool zooms) {
  const FrameAxis now = axis();
  const int count = now.frames.count();
  const double notches = (event.angleDelta().x() + event.angleDelta().y()) / 120.0;
  if (now.area.isEmpty()) return;
  if (!zooms) {
    show_frames(now.frames.begin - qRound(notches * std::max(1.0, count / 8.0)), count);
    return;
  }
  const double x = viewport()->mapFromGlobal(event.globalPosition()).x();
  const double share = std::clamp((x - now.area.left()) / now.area.width(), 0.0, 1.0);
  const int next = std::max(kFewestFrames, qRound(count / std::pow(kZoomPerWheelNotch, notches)));
  show_frames(now.frames.begin + qRound(share * (count - next)), next);
}

void TrackRows::wheelEvent(QWheelEvent* event) {
  if (event->modifiers().testAnyFlags(Qt::ControlModifier | Qt::ShiftModifier)) {
    zoom_or_pan(*event, event->modifiers().testFlag(Qt::ControlModifier));
  } else {
    PointsTable::wheelEvent(event);
  }
}

void TrackRows::go_to(int frame) {
  if (workspace().player().is_live()) return;
  workspace().player().set_playing(false);
  workspace().player().seek(frame);
}

std::optional<int> TrackRows::anchor_frame_near(QPoint place) const {
  const int row = rowAt(place.y());
  if (row < 0 || !is_in_lanes(place)) return std::nullopt;
  const FrameAxis lane = axis();
  const auto distance = [&](const Anchor& anchor) {
    return std::abs(lane.middle_of(anchor.frame) - place.x());
  };
  const Anchor nearest =
      std::ranges::min(anchors_of(workspace().points().points()[point_in(row)].query), {}, distance);
  return distance(nearest) <= kGrabRadius && lane.frames.contains(nearest.frame)
             ? std::optional(nearest.frame)
             : std::nullopt;
}

void TrackRows::mousePressEvent(QMouseEvent* event) {
  const int row = rowAt(event->pos().y());
  if (row < 0 || !is_in_lanes(event->pos())) {
    PointsTable::mousePressEvent(event);
    return;
  }
  const std::optional<int> anchor = anchor_frame_near(event->pos());
  const int frame = anchor.value_or(axis().frame_at(event->position().x()));
  const bool is_left = event->button() == Qt::LeftButton;
  const bool keeps_stretch =
      is_left ? event->modifiers() != Qt::NoModifier : workspace().points().stretch().contains(frame);
  if (!keeps_stretch) workspace().points().select_stretch({});
  if (is_left) {
    drag_ = {event->pos(), row, frame, anchor && workspace().can_edit_points()};
    // NOLINTNEXTLINE(bugprone-parent-virtual-call): the plain table's way of seeking does not apply here
    QTableView::mousePressEvent(event);
  }
  go_to(frame);
  if (!is_left) PointsTable::mousePressEvent(event);
}

void TrackRows::mouseMoveEvent(QMouseEvent* event) {
  if (!drag_) {
    viewport()->setCursor(anchor_frame_near(event->pos()) ? Qt::SizeHorCursor : Qt::ArrowCursor);
  } else if (drag_->has_moved || std::abs(event->pos().x() - drag_->from.x()) > kDragThreshold) {
    drag_->has_moved = true;
    const int frame = axis().frame_at(event->position().x());
    if (!drag_->holds_anchor)
      workspace().points().select_stretch(
          hull({drag_->first_frame, drag_->first_frame + 1}, {frame, frame + 1}));
    go_to(frame);
  }
  if (!drag_ || !drag_->holds_anchor) PointsTable::mouseMoveEvent(event);
}

void TrackRows::mouseReleaseEvent(QMouseEvent* event) {
  const std::optional<Drag> ended = std::exchange(drag_, std::nullopt);
  PointsTable::mouseReleaseEvent(event);
  if (ended && ended->holds_anchor && ended->has_moved)
    drop_anchor(*ended, axis().frame_at(event->position().x()));
  viewport()->update();
}

// On its new frame it takes the place that the track has there, since the point will have moved meanwhile.
void TrackRows::drop_anchor(const Drag& drag, int frame) {
  if (frame == drag.first_frame || !workspace().can_edit_points()) return;
  const int index = point_in(drag.row);
  const PointSet::Point& point = workspace().points().points()[index];
  const std::vector<Anchor> anchors = anchors_of(point.query);
  const auto held = std::ranges::find(anchors, drag.first_frame, &Anchor::frame);
  if (held == anchors.end()) return;
  const TrackSample* there = point.tracked().at(frame);
  const bool is_usable = there != nullptr && workspace().clip()->info().contains(there->x, there->y);
  move_anchor(workspace().points(), index, drag.first_frame,
              is_usable ? Anchor{frame, there->x, there->y} : Anchor{frame, held->x, held->y});
}

void TrackRows::paintEvent(QPaintEvent* event) {
  PointsTable::paintEvent(event);
  QPainter painter(viewport());
  if (drag_ && drag_->holds_anchor && drag_->has_moved)
    paint_anchor(painter, lane_in(drag_->row), workspace().player().playhead(), theme().accent);
  if (model()->rowCount() > 0) return;
  painter.setPen(theme().muted);
  painter.drawText(viewport()->rect(), Qt::AlignCenter,
                   "Click the picture to track a point. It gets a row here.");
}

}  // namespace phaselens::ui
