#include "ui/panels/track_plot.h"

#include <QMouseEvent>
#include <QPainter>
#include <QPainterPath>

#include "ui/model/workspace.h"
#include "ui/style/theme.h"

namespace phaselens::ui {
namespace {

constexpr std::size_t kMostCurves = 8;

using Point = PointSet::Point;

// The least and the most on each pixel's frames, so that a spike survives in a long clip.
struct Column {
  double x = 0;
  double low = std::numeric_limits<double>::max();
  double high = std::numeric_limits<double>::lowest();

  bool has_value() const { return low <= high; }
};

std::vector<Column> to_columns(const TrackPlot::Curve& curve, const FrameAxis& axis) {
  std::vector<Column> columns;
  for (int frame = axis.frames.begin; frame < axis.frames.end; ++frame) {
    if (columns.empty() || axis.middle_of(frame) - columns.back().x >= 1)
      columns.push_back({axis.middle_of(frame)});
    if (const std::optional<double> value = curve.value_at(frame)) {
      columns.back().low = std::min(columns.back().low, *value);
      columns.back().high = std::max(columns.back().high, *value);
    }
  }
  return columns;
}

// Round ends that hold all the values, and the gap between ticks.
struct ValueAxis {
  double low = 0;
  double high = 1;
  double gap = 1;
};

ValueAxis fit_axis(const TrackPlot::Graph& graph, const std::vector<std::vector<Column>>& curves,
                   int most_gaps) {
  Column all;
  for (const std::vector<Column>& columns : curves) {
    for (const Column& column : columns)
      all = {0, std::min(all.low, column.low), std::max(all.high, column.high)};
  }
  if (!all.has_value()) return {};
  const double lack = std::max(0.0, graph.least_span - (all.high - (graph.starts_at_zero ? 0 : all.low)));
  const double low = graph.starts_at_zero ? 0 : all.low - lack / 2;
  const double high = all.high + (graph.starts_at_zero ? lack : lack / 2);
  const double gap = tick_gap((high - low) / most_gaps);
  return {std::floor(low / gap) * gap, std::ceil(high / gap) * gap, gap};
}

void paint_graph(QPainter& painter, const TrackPlot::Graph& graph, const FrameAxis& axis) {
  const QRectF area = axis.area;
  const int line = painter.fontMetrics().height();
  std::vector<std::vector<Column>> curves;
  curves.reserve(graph.curves.size());
  for (const TrackPlot::Curve& curve : graph.curves) curves.push_back(to_columns(curve, axis));
  const ValueAxis values = fit_axis(graph, curves, std::clamp(2 * axis.area.height() / (3 * line), 2, 6));
  const auto y_of = [&](double value) {
    return area.bottom() - (value - values.low) / (values.high - values.low) * area.height();
  };
  painter.setPen(theme().muted);
  const int margin = painter.fontMetrics().horizontalAdvance("0.000") + 8;
  for (int tick = 0; values.low + (tick - 0.5) * values.gap < values.high; ++tick) {
    const double value = values.low + tick * values.gap;
    painter.fillRect(QRectF(area.left(), std::round(y_of(value)), area.width(), 1), theme().border);
    painter.drawText(QRectF(0, y_of(value) - line, area.left() - 6, 2 * line),
                     Qt::AlignRight | Qt::AlignVCenter,
                     QString::number(std::abs(value) < values.gap / 2 ? 0 : value, 'g', 5));
  }
  painter.save();
  painter.translate(area.left() - margin - line, area.center().y());
  painter.rotate(-90);
  painter.setPen(theme().text);
  painter.drawText(QRectF(-area.height(), 0, 2 * area.height(), line), Qt::AlignCenter, graph.title);
  painter.restore();
  for (std::size_t i = 0; i < curves.size(); ++i) {
    QPainterPath path;
    bool is_joined = false;
    for (const Column& column : curves[i]) {
      const bool was_joined = std::exchange(is_joined, column.has_value());
      if (!is_joined) continue;
      // A lone value still leaves a dot.
      if (!was_joined) path.moveTo(column.x - 0.5, y_of(column.low));
      path.lineTo(column.x, y_of(column.low));
      path.lineTo(column.x, y_of(column.high));
    }
    painter.strokePath(path, QPen(graph.curves[i].color, 1.5, Qt::SolidLine, Qt::RoundCap, Qt::BevelJoin));
  }
}

void paint_frame_ticks(QPainter& painter, const FrameAxis& axis) {
  const int line = painter.fontMetrics().height();
  const int below = axis.area.bottom() + 6;
  painter.setPen(theme().muted);
  painter.drawText(QRect(0, below, axis.area.left() - 12, line), Qt::AlignRight, "frame");
  for (const int frame : axis.ticks()) {
    const double x = std::round(axis.middle_of(frame));
    painter.fillRect(QRectF(x, axis.area.bottom() + 1, 1, 4), theme().muted);
    painter.drawText(QRectF(x - 40, below, 80, line), Qt::AlignHCenter, QString::number(frame));
  }
}

QColor ink_of(const Point& point) { return to_color(point.color).darker(theme().is_dark ? 100 : 140); }

}  // namespace

TrackPlot::TrackPlot(Workspace& workspace) : workspace_(workspace) {
  setObjectName("track-plot");
  setMinimumSize(240, 90);
  PointSet* points = &workspace.points();
  for (const auto change :
       {&PointSet::selection_changed, &PointSet::tracks_changed, &PointSet::scale_changed})
    connect(points, change, this, &TrackPlot::refresh);
  connect(&workspace.player(), &Player::range_changed, this, &TrackPlot::refresh);
  connect(points, &PointSet::stretch_changed, this, qOverload<>(&QWidget::update));
  connect(&workspace.player(), &Player::playhead_moved, this, qOverload<>(&QWidget::update));
}

void TrackPlot::set_quantity(Quantity quantity) {
  quantity_ = quantity;
  refresh();
}

void TrackPlot::refresh() {
  plotted_ = {};
  update();
}

// One above the other where there is room, and otherwise side by side.
FrameAxis TrackPlot::axis_of(int graph, int count) const {
  const int line = fontMetrics().height();
  const QRect cell = height() >= 8 * line * count
                         ? QRect(0, graph * height() / count, width(), height() / count)
                         : QRect(graph * width() / count, 0, width() / count, height());
  return {workspace_.player().range(),
          cell.marginsRemoved({line + fontMetrics().horizontalAdvance("0.000") + 8, line / 2, 14, line + 6})};
}

std::vector<TrackPlot::Graph> TrackPlot::graphs() const {
  std::vector<const Point*> chosen;
  for (const Point& point : workspace_.points().points()) {
    if (point.is_selected && chosen.size() < kMostCurves) chosen.push_back(&point);
  }
  if (chosen.empty()) return {};
  const TrackGauge gauge = workspace_.gauge();
  const QString unit = to_qt(gauge.scale.unit);
  const auto graph_of = [&](Graph graph, const auto& value) {
    for (const Point* point : chosen)
      graph.curves.push_back({ink_of(*point), [=](int frame) { return value(point->track, frame); }});
    return graph;
  };
  const auto field = [](float TrackSample::* member, double factor,
                        const TrackSample* (*sample_at)(const Track&, int)) {
    return [=](const Track& track, int frame) {
      const TrackSample* sample = sample_at(track, frame);
      return sample != nullptr ? std::optional(sample->*member * factor) : std::nullopt;
    };
  };
  const double pixel = gauge.scale.per_y;
  switch (quantity_) {
    case Quantity::position:
      return {graph_of({"x, " + unit, {}, false, 2 * pixel},
                       field(&TrackSample::x, gauge.scale.per_x, visible_at)),
              graph_of({"y, " + unit, {}, false, 2 * pixel}, field(&TrackSample::y, pixel, visible_at))};
    case Quantity::speed:
      return {graph_of({"speed, " + unit + "/s", {}, true, 10 * pixel},
                       [gauge](const Track& track, int frame) { return gauge.speed(track, frame); })};
    case Quantity::confidence:
      return {graph_of(
          {"confidence", {}, true, 1},
          field(&TrackSample::confidence, 1, [](const Track& track, int frame) { return track.at(frame); }))};
    case Quantity::distance: break;
  }
  if (chosen.size() != 2) return {};
  const auto apart = [=](int frame) { return gauge.distance(chosen[0]->track, chosen[1]->track, frame); };
  return {{"distance, " + unit, {{theme().accent, apart}}, false, 2 * pixel}};
}

void TrackPlot::replot() {
  plotted_ = QPixmap(size() * devicePixelRatioF());
  plotted_.setDevicePixelRatio(devicePixelRatioF());
  plotted_.fill(Qt::transparent);
  QPainter painter(&plotted_);
  painter.setFont(font());
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(theme().muted);
  const std::vector<Graph> all = graphs();
  axes_.clear();
  for (const Graph& graph : all) {
    const FrameAxis& axis =
        axes_.emplace_back(axis_of(static_cast<int>(axes_.size()), static_cast<int>(all.size())));
    paint_frame_ticks(painter, axis);
    paint_graph(painter, graph, axis);
  }
  if (!all.empty()) return;
  painter.drawText(rect(), Qt::AlignCenter,
                   quantity_ == Quantity::distance ? "Select two points to plot their distance."
                                                   : "Select a point to plot it.");
}

void TrackPlot::paintEvent(QPaintEvent* /*event*/) {
  if (plotted_.size() != size() * devicePixelRatioF()) replot();
  QPainter painter(this);
  painter.drawPixmap(0, 0, plotted_);
  QColor highlight = theme().accent;
  highlight.setAlpha(40);
  const int playhead = workspace_.player().playhead();
  for (const FrameAxis& axis : axes_) {
    painter.fillRect(axis.area_of(workspace_.points().stretch()), highlight);
    if (axis.frames.contains(playhead))
      painter.fillRect(qRound(axis.middle_of(playhead)), axis.area.top(), 1, axis.area.height(),
                       theme().text);
  }
}

void TrackPlot::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange) refresh();
}

void TrackPlot::mousePressEvent(QMouseEvent* event) { mouseMoveEvent(event); }

void TrackPlot::mouseMoveEvent(QMouseEvent* event) {
  constexpr QMargins kReach(12, 6, 12, 20);
  for (const FrameAxis& axis : axes_) {
    if ((axis.area + kReach).contains(event->pos()))
      workspace_.player().seek(axis.frame_at(event->position().x()));
  }
}

}  // namespace phaselens::ui
