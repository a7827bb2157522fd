#include "ui/picture/picture_view.h"

#include <QMouseEvent>
#include <QPainter>
#include <QPainterPath>
#include <cmath>

#include "ui/model/stage_points.h"
#include "ui/model/workspace.h"
#include "ui/picture/cloud_view.h"
#include "ui/picture/legends.h"
#include "ui/picture/track_painter.h"
#include "ui/style/theme.h"

namespace phaselens::ui {
namespace {

// In view pixels.
constexpr double kGrabRadius = 7;
constexpr double kDragThreshold = 4;
constexpr double kMagnifierRadius = 58;

constexpr double kZoomPerWheelNotch = 1.25;

bool extends_selection(Qt::KeyboardModifiers modifiers) {
  return modifiers.testAnyFlags(Qt::ShiftModifier | Qt::ControlModifier);
}

}  // namespace

PictureView::PictureView(Workspace& workspace)
    : workspace_(workspace), cloud_(new CloudView(workspace.player(), *this)) {
  setObjectName("picture");
  setMinimumSize(320, 180);
  setMouseTracking(true);
  setFocusPolicy(Qt::StrongFocus);
  setAttribute(Qt::WA_OpaquePaintEvent);
  connect(&workspace.player(), &Player::picture_changed, this, [this] {
    const ShownFrame& shown = workspace_.player().shown();
    viewport_.set_picture(shown.image.size(), shown.pixel_aspect);
    follow();
    redraw();
  });
  connect(&workspace.points(), &PointSet::rearranged, this, [this] {
    gesture_ = Gesture::none;
    pressed_point_.reset();
  });
  connect(&workspace.points(), &PointSet::tracks_changed, this, &PictureView::redraw);
  connect(&workspace.points(), &PointSet::selection_changed, this, &PictureView::follow);
  connect(&workspace.points(), &PointSet::selection_changed, this, &PictureView::redraw);
  connect(&workspace.points(), &PointSet::scale_changed, this, &PictureView::redraw);
  connect(&workspace.truth(), &TruthScorer::scores_changed, this, &PictureView::redraw);
  connect(&workspace, &Workspace::stages_changed, this, &PictureView::redraw);
  connect(&workspace.truth(), &TruthScorer::reference_changed, this, &PictureView::redraw);
  connect(&workspace, &Workspace::clip_changed, this, &PictureView::clear_box);
  connect(&workspace, &Workspace::clip_changed, this, &PictureView::fit);
  connect(&workspace.tasks(), &Tasks::changed, this, qOverload<>(&QWidget::update));
}

void PictureView::redraw() {
  is_stale_ = true;
  update();
}

void PictureView::fit() {
  viewport_.fit();
  redraw();
}

void PictureView::zoom_by(double factor) {
  viewport_.zoom_to(viewport_.zoom() * factor, cursor_.value_or(QRectF(rect()).center()));
  follow();
  redraw();
}

void PictureView::set_overlays(bool trails, bool labels) {
  overlays_.trails = trails;
  overlays_.labels = labels;
  overlays_.divider = divider_.share();
  redraw();
}

void PictureView::set_trail_frames(int frames) {
  overlays_.trail_frames = frames;
  redraw();
}

void PictureView::set_solo(bool is_on) {
  overlays_.is_solo = is_on;
  redraw();
}

void PictureView::set_following(bool is_on) {
  is_following_ = is_on;
  follow();
  redraw();
}

void PictureView::follow() {
  const PointSet::Point* point =
      is_following_ && gesture_ == Gesture::none ? workspace_.points().focus() : nullptr;
  const TrackSample* now = point != nullptr ? in_picture(*point, workspace_.player().shown()) : nullptr;
  if (now != nullptr) viewport_.pan(QRectF(rect()).center() - viewport_.to_view({now->x, now->y}));
}

void PictureView::begin_line() {
  awaits_line_ = true;
  update();
}

std::optional<Anchor> PictureView::pointed_at() const {
  return cursor_ && viewport_.picture_in_view().contains(*cursor_) ? std::optional(anchor_at(*cursor_))
                                                                   : std::nullopt;
}

void PictureView::set_magnifier(bool is_on) {
  has_magnifier_ = is_on;
  update();
}

QRectF PictureView::picture_rect() const { return workspace_.player().shown().image.rect(); }

Region PictureView::region() const {
  const QRectF box = box_.value_or(picture_rect());
  return {static_cast<float>(box.left()), static_cast<float>(box.top()), static_cast<float>(box.width()),
          static_cast<float>(box.height())};
}

void PictureView::clear_box() {
  box_.reset();
  update();
}

QImage PictureView::snapshot() const {
  if (cloud_->isVisible()) return cloud_->grab().toImage();
  const ShownFrame& shown = workspace_.player().shown();
  QImage surface(qRound(shown.image.width() * shown.pixel_aspect), shown.image.height(),
                 QImage::Format_RGB32);
  Viewport whole;
  whole.set_view(surface.size());
  whole.set_picture(shown.image.size(), shown.pixel_aspect);
  paint_scene(surface, workspace_, whole, overlays_);
  QPainter painter(&surface);
  paint_legends(painter, surface.rect(), shown.layers);
  painter.end();
  return surface;
}

Anchor PictureView::anchor_at(QPointF in_view) const {
  const QPointF at = viewport_.to_picture(in_view);
  return {workspace_.player().shown().index,
          static_cast<float>(std::clamp(at.x(), 0.0, picture_rect().width())),
          static_cast<float>(std::clamp(at.y(), 0.0, picture_rect().height()))};
}

std::optional<int> PictureView::point_near(QPointF in_view) const {
  if (!workspace_.can_edit_points()) return std::nullopt;
  std::optional<int> nearest;
  double least = kGrabRadius * kGrabRadius;
  const std::vector<PointSet::Point>& points = workspace_.points().points();
  const bool is_solo = shows_only_selected(points, overlays_);
  for (int i = 0; i < std::ssize(points); ++i) {
    const TrackSample* now = in_picture(points[i], workspace_.player().shown());
    if (now == nullptr || (is_solo && !points[i].is_selected)) continue;
    const QPointF offset = viewport_.to_view({now->x, now->y}) - in_view;
    if (const double squared = QPointF::dotProduct(offset, offset); squared <= least) {
      least = squared;
      nearest = i;
    }
  }
  return nearest;
}

void PictureView::mousePressEvent(QMouseEvent* event) {
  if (gesture_ != Gesture::none) return;
  cursor_ = pressed_at_ = event->position();
  if (event->button() != Qt::LeftButton) {
    gesture_ = Gesture::pan;
    setCursor(Qt::ClosedHandCursor);
  } else if (std::exchange(awaits_line_, false)) {
    gesture_ = Gesture::line;
  } else if (divider_.is_under(pressed_at_) && !point_near(pressed_at_)) {
    gesture_ = Gesture::divide;
  } else if (brush_.is_active()) {
    gesture_ = Gesture::brush;
    brush_.begin(pressed_at_, extends_selection(event->modifiers()));
  } else if (viewport_.picture_in_view().contains(pressed_at_) &&
             give_click_to_stage(workspace_, anchor_at(pressed_at_))) {
    return;
  } else if (workspace_.can_edit_points()) {
    gesture_ = Gesture::press;
    // Taken now: during playback another frame is on show by the release.
    pressed_anchor_ = anchor_at(pressed_at_);
    pressed_point_ = point_near(pressed_at_);
  }
}

void PictureView::mouseMoveEvent(QMouseEvent* event) {
  const QPointF at = event->position();
  if (gesture_ == Gesture::pan) {
    viewport_.pan(at - cursor_.value_or(at));
    is_stale_ = true;
  } else if (gesture_ == Gesture::divide) {
    divider_.move_to(at);
    set_overlays(overlays_.trails, overlays_.labels);
  } else if (gesture_ == Gesture::brush) {
    brush_.move_to(at);
  } else if (gesture_ == Gesture::press && QLineF(pressed_at_, at).length() > kDragThreshold) {
    gesture_ = pressed_point_ ? Gesture::move_point : Gesture::box;
    if (pressed_point_) workspace_.player().set_playing(false);
  } else if (gesture_ == Gesture::none) {
    setCursor(point_near(at)                 ? Qt::OpenHandCursor
              : divider_.is_under(at)        ? Qt::SplitHCursor
              : workspace_.can_edit_points() ? Qt::CrossCursor
                                             : Qt::ArrowCursor);
  }
  if (gesture_ == Gesture::box) {
    box_ = QRectF(viewport_.to_picture(pressed_at_), viewport_.to_picture(at)).normalized() & picture_rect();
  }
  cursor_ = at;
  const QPointF in_picture = viewport_.to_picture(at);
  emit cursor_moved(picture_rect().contains(in_picture) ? std::optional(in_picture) : std::nullopt);
  if (gesture_ != Gesture::none || has_magnifier_ || awaits_line_ || brush_.is_active()) update();
}

void PictureView::mouseReleaseEvent(QMouseEvent* event) {
  if (event->buttons() != Qt::NoButton) return;
  const Gesture ended = std::exchange(gesture_, Gesture::none);
  const bool has_moved = QLineF(pressed_at_, event->position()).length() > kDragThreshold;
  if (workspace_.can_edit_points()) {
    if (ended == Gesture::pan && event->button() == Qt::RightButton && !has_moved) ask_for_menu();
    if (ended == Gesture::line && has_moved && anchor_at(pressed_at_) != anchor_at(event->position()))
      emit line_drawn(anchor_at(pressed_at_), anchor_at(event->position()));
    if (ended == Gesture::press) click(event->modifiers());
    if (ended == Gesture::move_point)
      workspace_.points().place(*pressed_point_, anchor_at(event->position()));
    if (ended == Gesture::box) select_in_box(event->modifiers());
  }
  setCursor(Qt::CrossCursor);
  update();
}

void PictureView::ask_for_menu() {
  PointSet& points = workspace_.points();
  const std::optional<int> near = point_near(pressed_at_);
  if (near && !points.points()[*near].is_selected) points.select(std::array{*near});
  if (points.focus() != nullptr) emit menu_wanted(mapToGlobal(pressed_at_).toPoint(), near.has_value());
}

void PictureView::click(Qt::KeyboardModifiers modifiers) {
  box_.reset();
  PointSet& points = workspace_.points();
  std::vector<int> selection = extends_selection(modifiers) ? points.selection() : std::vector<int>();
  if (pressed_point_ && std::erase(selection, *pressed_point_) == 0) selection.push_back(*pressed_point_);
  points.select(selection);
  if (!pressed_point_ && viewport_.picture_in_view().contains(pressed_at_))
    workspace_.add_points({pressed_anchor_});
}

void PictureView::select_in_box(Qt::KeyboardModifiers modifiers) {
  PointSet& points = workspace_.points();
  if (box_ && box_->isEmpty()) box_.reset();
  std::vector<int> selection = extends_selection(modifiers) ? points.selection() : std::vector<int>();
  for (int i = 0; box_ && i < std::ssize(points.points()); ++i) {
    const TrackSample* now = points.points()[i].track.at(workspace_.player().shown().index);
    if (now != nullptr && box_->contains(now->x, now->y)) selection.push_back(i);
  }
  points.select(selection);
}

void PictureView::wheelEvent(QWheelEvent* event) {
  cursor_ = event->position();
  zoom_by(std::pow(kZoomPerWheelNotch, event->angleDelta().y() / 120.0));
}

void PictureView::leaveEvent(QEvent* /*event*/) {
  cursor_.reset();
  emit cursor_moved(std::nullopt);
  update();
}

void PictureView::resizeEvent(QResizeEvent* /*event*/) {
  viewport_.set_view(size());
  cloud_->resize(size());
  is_stale_ = true;
}

void PictureView::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange) redraw();
}

void PictureView::paintEvent(QPaintEvent* /*event*/) {
  if (const QSize pixels = size() * devicePixelRatioF(); scene_.size() != pixels) {
    scene_ = QImage(pixels, QImage::Format_RGB32);
    scene_.setDevicePixelRatio(devicePixelRatioF());
    is_stale_ = true;
  }
  if (std::exchange(is_stale_, false)) paint_scene(scene_, workspace_, viewport_, overlays_);
  QPainter painter(this);
  painter.drawImage(0, 0, scene_);
  if (picture_rect().isEmpty()) {
    const Tasks& tasks = workspace_.tasks();
    painter.setPen(theme().muted);
    if (tasks.is_busy()) painter.drawText(rect(), Qt::AlignCenter, tasks.title() + "…");
    return;
  }
  painter.setRenderHint(QPainter::Antialiasing);
  divider_.paint(painter, rect());
  paint_legends(painter, rect(), workspace_.player().shown().layers);
  if (cursor_ && brush_.is_active()) Brush::paint_outline(painter, *cursor_);
  paint_gesture(painter);
  const bool magnifies = gesture_ == Gesture::move_point || gesture_ == Gesture::line || awaits_line_ ||
                         (has_magnifier_ && gesture_ != Gesture::pan);
  if (magnifies && cursor_ && viewport_.picture_in_view().contains(*cursor_))
    paint_magnifier(painter, *cursor_);
}

void PictureView::paint_gesture(QPainter& painter) const {
  if (box_) {
    painter.setPen(QPen(Qt::white, 1, Qt::DashLine));
    painter.setBrush(QColor(110, 168, 254, gesture_ == Gesture::box ? 60 : 30));
    painter.drawRect(QRectF(viewport_.to_view(box_->topLeft()), viewport_.to_view(box_->bottomRight())));
  }
  if (gesture_ == Gesture::line && cursor_) {
    painter.setPen(QPen(Qt::white, 2));
    painter.drawLine(pressed_at_, *cursor_);
  }
  if (gesture_ == Gesture::move_point && cursor_) {
    painter.setPen(QPen(Qt::white, 1.2, Qt::DotLine));
    painter.drawLine(pressed_at_, *cursor_);
    painter.setPen(QPen(Qt::white, 2));
    painter.setBrush(to_color(workspace_.points().points()[*pressed_point_].color));
    painter.drawEllipse(*cursor_, 6, 6);
  }
}

// Beside the cursor, on whichever side has room.
void PictureView::paint_magnifier(QPainter& painter, QPointF cursor) const {
  constexpr double kDistance = kMagnifierRadius + 8;
  constexpr int kSide = 2 * static_cast<int>(kMagnifierRadius);
  const QPointF centre = cursor + QPointF(cursor.x() + 2 * kDistance < width() ? kDistance : -kDistance,
                                          cursor.y() > 2 * kDistance ? -kDistance : kDistance);
  const QPointF corner = centre - QPointF(kMagnifierRadius, kMagnifierRadius);
  Viewport closer = viewport_;
  closer.zoom_to(std::max(5.0, 3 * viewport_.zoom()), cursor);
  QImage lens(QSize(kSide, kSide) * devicePixelRatioF(), QImage::Format_RGB32);
  lens.setDevicePixelRatio(devicePixelRatioF());
  OverlayOptions unlabelled = overlays_;
  unlabelled.labels = false;
  paint_scene(lens, workspace_, closer.seen_from(cursor - QPointF(kMagnifierRadius, kMagnifierRadius)),
              unlabelled);

  QPainterPath circle;
  circle.addEllipse(centre, kMagnifierRadius, kMagnifierRadius);
  painter.setClipPath(circle);
  painter.drawImage(corner, lens);
  painter.setClipping(false);
  for (const QPen& pen : {QPen(QColor(0, 0, 0, 150), 3.5), QPen(Qt::white, 1.5)}) {
    painter.strokePath(circle, pen);
    painter.setPen(pen);
    for (const QPointF arm : {QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1)}) {
      painter.drawLine(centre + 5 * arm, centre + 13 * arm);
    }
  }
}

}  // namespace phaselens::ui
