#include "ui/picture/pair_view.h"

#include <QMouseEvent>
#include <QPainter>
#include <cmath>

#include "core/ops/track/task/track_drawing.h"
#include "ui/picture/legends.h"
#include "ui/style/theme.h"

namespace phaselens::ui {
namespace {

constexpr int kGap = 2;
constexpr int kInset = 8;
constexpr double kSharpZoom = 3;

}  // namespace

PairView::PairView(Workspace& workspace, ResultPair& pair) : workspace_(workspace), pair_(pair) {
  setObjectName("pair");
  setMouseTracking(true);
  setFocusPolicy(Qt::StrongFocus);
  connect(&pair, &ResultPair::pictures_changed, this, &PairView::place);
  connect(&workspace.points(), &PointSet::edited, this, qOverload<>(&QWidget::update));
  connect(&pair, &ResultPair::layout_changed, this, [this] {
    setCursor(is_wiped() ? Qt::SplitHCursor : Qt::CrossCursor);
    place();
    fit();
  });
}

QRect PairView::pane(int side) const {
  if (is_wiped()) return rect();
  const QSize across((width() - kGap) / 2, height());
  const QSize down(width(), (height() - kGap) / 2);
  // A wide picture is larger with one above the other.
  const QSize picture = pair_.picture(0).image.size();
  return picture.scaled(down, Qt::KeepAspectRatio).width() >
                     picture.scaled(across, Qt::KeepAspectRatio).width() &&
                 !picture.isEmpty()
             ? QRect(QPoint(0, side * (height() - down.height())), down)
             : QRect(QPoint(side * (width() - across.width()), 0), across);
}

QRect PairView::visible_part(int side) const {
  if (!is_wiped()) return pane(side);
  const int x = qRound(wipe_ * width());
  return side == 0 ? QRect(0, 0, x, height()) : QRect(x, 0, width() - x, height());
}

QPointF PairView::in_pane(QPointF in_view) const {
  return in_view - pane(pane(1).contains(in_view.toPoint()) ? 1 : 0).topLeft();
}

void PairView::place() {
  viewport_.set_view(pane(0).size());
  viewport_.set_picture(pair_.picture(0).image.size(), pair_.picture(0).pixel_aspect);
  update();
}

void PairView::fit() {
  viewport_.fit();
  update();
}

void PairView::zoom_by(double factor) {
  viewport_.zoom_to(viewport_.zoom() * factor, in_pane(cursor_.value_or(pane(0).center())));
  update();
}

void PairView::resizeEvent(QResizeEvent* /*event*/) { place(); }

void PairView::mousePressEvent(QMouseEvent* event) {
  cursor_ = event->position();
  mouseMoveEvent(event);
}

void PairView::mouseMoveEvent(QMouseEvent* event) {
  const QPointF at = event->position();
  if (is_wiped() && event->buttons() == Qt::LeftButton) {
    wipe_ = std::clamp(at.x() / width(), 0.0, 1.0);
  } else if (event->buttons() != Qt::NoButton) {
    viewport_.pan(at - cursor_.value_or(at));
  }
  cursor_ = at;
  update();
}

void PairView::wheelEvent(QWheelEvent* event) {
  cursor_ = event->position();
  zoom_by(std::pow(1.25, event->angleDelta().y() / 120.0));
}

void PairView::leaveEvent(QEvent* /*event*/) {
  cursor_.reset();
  update();
}

QImage PairView::render(int side) const {
  const double ratio = devicePixelRatioF();
  const ShownFrame& frame = pair_.picture(side);
  QImage surface(pane(side).size() * ratio, QImage::Format_RGB32);
  surface.setDevicePixelRatio(ratio);
  surface.fill(theme().canvas);
  QPainter painter(&surface);
  painter.setRenderHint(QPainter::SmoothPixmapTransform, viewport_.zoom() < kSharpZoom);
  painter.drawImage(viewport_.picture_in_view(), frame.image);
  painter.end();
  const auto& own = pair_.run(side).tracks;
  if (!own) return surface;

  const QPointF scale = viewport_.scale() * ratio;
  const QPointF offset = viewport_.to_view({}) * ratio;
  TrackStyle style{static_cast<float>(scale.x()), static_cast<float>(scale.y()),
                   static_cast<float>(offset.x()), static_cast<float>(offset.y())};
  style.radius *= static_cast<float>(ratio);
  style.picture = {frame.image.width(), frame.image.height()};
  const ImageView<Bgra> pixels{reinterpret_cast<Bgra*>(surface.bits()), surface.width(), surface.height(),
                               surface.bytesPerLine()};
  std::unordered_map<std::string_view, Rgb> colors;
  for (const PointSet::Point& point : workspace_.points().points()) colors[point.query.id] = point.color;
  const auto color_of = [&](std::string_view id) {
    return colors.contains(id) ? colors[id] : point_color(id);
  };
  std::vector<DrawnTrack> drawn;
  if (const auto& truth = workspace_.reference().tracks) {
    for (const NamedTrack& named : *truth) drawn.push_back({&named.track, color_of(named.id)});
    TrackStyle crosses = style;
    crosses.crosses = true;
    crosses.trail_frames = 0;
    draw_tracks(pixels, frame.index, std::exchange(drawn, {}), crosses);
  }
  for (std::size_t i = 0; i < own->tracks.size(); ++i)
    drawn.push_back({&own->tracks[i], color_of(own->queries[i].id)});
  draw_tracks(pixels, frame.index, drawn, style);
  return surface;
}

void PairView::paint_caption(QPainter& painter, int side) const {
  // A report leads with its score.
  constexpr std::size_t kFigures = 2;
  const ShownFrame& frame = pair_.picture(side);
  QStringList readings;
  for (const Layer& layer : frame.layers) {
    const std::span figures = layer.result->figures;
    for (const Figure& figure : figures.first(std::min(kFigures, figures.size())))
      readings << to_qt(figure.label + ' ' + figure.text);
    if (cursor_) readings << layer.reading_at(viewport_.to_picture(in_pane(*cursor_)));
  }
  if (!readings.empty() && !frame.layers.front().result->figures.empty())
    readings.front().prepend("This frame: ");
  for (const std::string& failure : frame.failures) readings << to_qt(failure).section(". ", 0, 0);
  readings.removeAll(QString());
  const QString text = (pair_.run(side).name + '\n' + readings.join("  ·  ")).trimmed();
  QRect room = pane(side).marginsRemoved(QMargins() + 2 * kInset - 3);
  if (is_wiped()) room.adjust(side * width() / 2, 0, (side - 1) * width() / 2, 0);
  const int flags = Qt::TextWordWrap | (is_wiped() && side == 1 ? Qt::AlignRight : Qt::AlignLeft);
  painter.setPen(Qt::NoPen);
  painter.setBrush(QColor(16, 18, 22, 215));
  painter.drawRoundedRect(fontMetrics().boundingRect(room, flags, text).adjusted(-7, -4, 7, 4), 6, 6);
  painter.setPen(Qt::white);
  painter.drawText(room, flags, text);
}

// The other cards would cover much of half a view. A bar that both sides have is shown once.
void PairView::paint_color_bars(QPainter& painter, int side) const {
  std::vector<Layer> bars;
  const std::vector<Layer>& first = pair_.picture(0).layers;
  for (const Layer& layer : pair_.picture(side).layers) {
    const std::optional<ColorBar>& bar = layer.result->color_bar;
    const auto has_it = [&](const Layer& other) {
      return other.result->color_bar && other.result->color_bar->ticks == bar->ticks;
    };
    if (!bar || (side == 1 && std::ranges::any_of(first, has_it))) continue;
    bars.push_back({std::make_shared<const FrameResult>(FrameResult{.color_bar = bar}), {}});
  }
  paint_legends(painter, visible_part(side), bars);
}

void PairView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), theme().canvas);
  if (pair_.picture(0).image.isNull()) {
    painter.setPen(theme().muted);
    painter.drawText(rect(), Qt::AlignCenter, "Making both runs' pictures…");
    return;
  }
  painter.fillRect(rect(), theme().border);
  painter.setRenderHint(QPainter::Antialiasing);
  for (const int side : {0, 1}) {
    painter.setClipRect(visible_part(side));
    painter.drawImage(pane(side).topLeft(), render(side));
    if (cursor_ && !is_wiped()) {
      painter.setPen(QPen(Qt::white, 1.5));
      painter.setBrush(Qt::NoBrush);
      painter.drawEllipse(in_pane(*cursor_) + pane(side).topLeft(), 5, 5);
    }
    paint_color_bars(painter, side);
    paint_caption(painter, side);
  }
  if (!is_wiped()) return;
  painter.setClipping(false);
  const QPointF grip(visible_part(1).left(), height() / 2.0);
  painter.setPen(QPen(QColor(0, 0, 0, 150), 1));
  painter.setBrush(Qt::white);
  painter.drawRect(QRectF(grip.x() - 1.5, -1, 3, height() + 2));
  painter.drawRoundedRect(QRectF(grip - QPointF(5, 16), QSizeF(10, 32)), 5, 5);
}

}  // namespace phaselens::ui
