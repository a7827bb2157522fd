#include "ui/panels/frame_chart.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include "ui/model/player.h"
#include "ui/model/run_log.h"
#include "ui/style/theme.h"

namespace phaselens::ui {
namespace {

constexpr int kAxisWidth = 58;
constexpr int kPixelsPerColumn = 2;
// The scale suits this share of the warm steps. The rest, and start-up, run off the top under a mark.
constexpr double kShareInScale = 0.97;

QString axis_label(double milliseconds, double top_ms) {
  if (top_ms < 1) return QString::number(milliseconds * 1000) + " µs";
  return top_ms < 1000 ? QString::number(milliseconds) + " ms" : QString::number(milliseconds / 1000) + " s";
}

}  // namespace

FrameChart::FrameChart(Figure figure, const RunLog& log, Player& player)
    : figure_(figure),
      log_(log),
      player_(player),
      plot_(figure == Figure::wall_share ? SeriesPlot::Kind::stacked_areas : SeriesPlot::Kind::lines) {
  setObjectName(figure == Figure::wall_share ? "wall-share-chart" : "busy-time-chart");
  setMinimumSize(280, 76);
  connect(&log, &RunLog::shown_changed, this, [this] {
    is_stale_ = true;
    update();
  });
  connect(&player, &Player::playhead_moved, this, qOverload<>(&QWidget::update));
}

void FrameChart::split_by_stage(bool by_stage) {
  wants_stages_ = by_stage;
  is_stale_ = true;
  update();
}

QRect FrameChart::plot_area() const {
  const int line = fontMetrics().height();
  return rect().marginsRemoved({kAxisWidth, line + 6, 12, figure_ == Figure::busy_time ? line + 4 : 6});
}

double FrameChart::x_of(double step) const {
  return plot_area().left() + step / planned_steps_ * plot_area().width();
}

double FrameChart::height_ms(const StepTiming& timing) const {
  if (figure_ == Figure::wall_share) return to_milliseconds(timing.working());
  Nanoseconds busiest = 0;
  for (const Phase phase : kMainPhases) busiest = std::max(busiest, timing.busy[phase]);
  return to_milliseconds(busiest);
}

void FrameChart::choose_scale(std::span<const StepTiming> timings) {
  std::vector<double> heights;
  for (const StepColumn& column : columns_) {
    const StepTiming& timing = timings[column.slowest_step];
    if (!timing.step.warmup || columns_.size() == 1) heights.push_back(height_ms(timing));
  }
  std::ranges::sort(heights);
  // A scale that still fits is kept, so that a live chart does not twitch.
  const double needed = 1.05 * quantile(heights, kShareInScale);
  if (needed > top_ms_ || needed < 0.4 * top_ms_ || top_ms_ == 0) top_ms_ = round_up_nicely(needed);
}

void FrameChart::replot() {
  is_stale_ = false;
  const RunRecord* run = log_.shown();
  const auto timings = run != nullptr ? std::span(run->timings) : std::span<const StepTiming>();
  plotted_run_ = run != nullptr ? run->id : 0;
  planned_steps_ = run != nullptr ? std::max(1, run->planned_steps()) : 1;
  columns_ = to_columns(timings, planned_steps_, plot_area().width() / kPixelsPerColumn);
  backward_passes_ = run != nullptr ? run->backward_passes() : decltype(backward_passes_)();
  overflowing_steps_.clear();
  plotted_ = {};
  const bool stacks = figure_ == Figure::wall_share;
  layers_ = wants_stages_ ? stage_layers(timings) : std::vector<ChartLayer>();
  shows_stages_ = !layers_.empty();
  if (!shows_stages_) layers_ = stacks ? wall_share_layers() : busy_time_layers();
  if (columns_.empty()) return;
  choose_scale(timings);

  QList<PlotSeries> series(std::ssize(layers_));
  for (qsizetype i = 0; i < series.size(); ++i) series[i].color = layers_[i].color;
  for (const StepColumn& column : columns_) {
    const StepTiming& timing = timings[column.slowest_step];
    const double middle = (column.first_step + column.end_step) / 2.0;
    if (height_ms(timing) > top_ms_) overflowing_steps_.push_back(middle);
    double level = 0;
    for (qsizetype i = 0; i < series.size(); ++i) {
      level = (stacks ? level : 0) + to_milliseconds(layers_[i].time_in(timing));
      const double y = std::min(level, top_ms_ * (stacks ? 1 : 1.5));
      if (stacks || columns_.size() == 1) {
        series[i].points << QPointF(column.first_step, y) << QPointF(column.end_step, y);
      } else {
        series[i].points << QPointF(middle, y);
      }
    }
  }
  plotted_ =
      plot_.draw(series, QRectF(0, 0, planned_steps_, top_ms_), plot_area().size(), devicePixelRatioF());
}

void FrameChart::paintEvent(QPaintEvent* /*event*/) {
  if (is_stale_) replot();
  QPainter painter(this);
  const QRect area = plot_area();
  const QRect heading(area.left(), 0, area.width(), area.top() - 5);
  const QString title = figure_ == Figure::wall_share ? "Wall share" : "Busy time";
  painter.setPen(theme().text);
  painter.drawText(heading, Qt::AlignBottom, title);
  painter.setPen(theme().muted);
  const QRect beside = heading.adjusted(fontMetrics().horizontalAdvance(title) + 8, 0, 0, 0);
  if (shows_stages_) {
    paint_legend(painter, beside);
  } else {
    painter.drawText(beside, Qt::AlignBottom,
                     figure_ == Figure::wall_share
                         ? "each instant goes to one phase, so they add up to the step"
                         : "all the time a phase was at work, overlapped or not");
  }
  paint_axes(painter);
  painter.drawPixmap(area.topLeft(), plotted_);
  if (!columns_.empty()) {
    paint_passes(painter);
    paint_marks(painter);
  } else if (figure_ == Figure::wall_share) {
    const bool is_starting = log_.shown() != nullptr && log_.shown()->state == RunState::running;
    painter.setPen(theme().muted);
    painter.drawText(area, Qt::AlignCenter,
                     is_starting ? "Starting the device…"
                                 : "Click the picture or press Space, and each frame's time appears here");
  }
}

// The phases have their legend in the table beside the charts.
void FrameChart::paint_legend(QPainter& painter, QRect room) const {
  constexpr int kSwatch = 9;
  for (const ChartLayer& layer : std::span(layers_).first(layers_.size() - 1)) {
    painter.fillRect(room.left() + 4, room.bottom() - fontMetrics().descent() - kSwatch + 1, kSwatch, kSwatch,
                     layer.color);
    room.setLeft(room.left() + kSwatch + 8);
    painter.drawText(room, Qt::AlignBottom, layer.name);
    room.setLeft(room.left() + fontMetrics().horizontalAdvance(layer.name) + 6);
  }
}

void FrameChart::paint_axes(QPainter& painter) const {
  const QRect area = plot_area();
  const int line = fontMetrics().height();
  for (const double share : {0.0, 0.5, 1.0}) {
    if (share == 0.5 && (columns_.empty() || area.height() < 3 * line)) continue;
    const int y = area.bottom() + 1 - qRound(share * area.height());
    painter.setPen(theme().border);
    painter.drawLine(area.left(), y, area.right(), y);
    painter.setPen(theme().muted);
    if (columns_.empty()) continue;
    painter.drawText(QRect(0, y - line / 2, kAxisWidth - 7, line), Qt::AlignRight | Qt::AlignVCenter,
                     share == 0 ? "0" : axis_label(share * top_ms_, top_ms_));
  }
  const RunRecord* run = log_.shown();
  if (figure_ != Figure::busy_time || columns_.empty() || run == nullptr) return;
  // Steps are labelled with their frames, which count down again in a backward pass.
  painter.drawText(QRect(0, area.bottom() + 4, kAxisWidth - 7, line), Qt::AlignRight, "frame");
  const int gap = std::max(1, qRound(round_up_nicely(planned_steps_ * 80.0 / area.width())));
  for (int step = 0; step < planned_steps_ && x_of(step + 0.5) < area.right() - 12; step += gap) {
    painter.drawText(QRectF(x_of(step + 0.5) - 40, area.bottom() + 4, 80, line), Qt::AlignHCenter,
                     QString::number(run->frame_at(step)));
  }
}

void FrameChart::paint_passes(QPainter& painter) const {
  const QRect area = plot_area();
  const QString label = "backward";
  QColor shade = theme().text;
  shade.setAlpha(16);
  for (const auto& [first, end] : backward_passes_) {
    const QRectF pass(QPointF(x_of(first), area.top()), QPointF(x_of(end), area.bottom() + 1));
    painter.fillRect(pass, shade);
    painter.setPen(QPen(theme().muted, 1, Qt::DashLine));
    painter.drawLine(pass.topLeft(), pass.bottomLeft());
    painter.setPen(theme().text);
    if (pass.width() > fontMetrics().horizontalAdvance(label) + 8)
      painter.drawText(pass, Qt::AlignHCenter, label);
  }
}

void FrameChart::paint_marks(QPainter& painter) const {
  const QRect area = plot_area();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(theme().text);
  for (const double step : overflowing_steps_) {
    const QPointF tip(x_of(step), area.top() - 4);
    painter.drawPolygon(QPolygonF({tip, tip + QPointF(3, 4), tip + QPointF(-3, 4)}));
  }
  const RunRecord* run = log_.shown();
  if (const auto step = run != nullptr ? run->step_of(player_.playhead()) : std::nullopt) {
    painter.fillRect(QRectF(std::round(x_of(*step + 0.5)) - 0.75, area.top(), 1.5, area.height()),
                     theme().text);
  }
}

const StepTiming* FrameChart::timing_at(double x) const {
  const RunRecord* run = log_.shown();
  if (run == nullptr || run->id != plotted_run_ || x < plot_area().left()) return nullptr;
  const auto column =
      std::ranges::find_if(columns_, [&](const StepColumn& c) { return x < x_of(c.end_step); });
  return column != columns_.end() ? &run->timings[column->slowest_step] : nullptr;
}

QString FrameChart::describe_step(const StepTiming& timing) const {
  const auto step = &timing - log_.shown()->timings.data();
  const bool is_backward = std::ranges::any_of(
      backward_passes_, [&](const auto& pass) { return step >= pass.first && step < pass.second; });
  QString text = QString("<b>Frame %1</b>%2, %3%4<table cellspacing=2>")
                     .arg(timing.step.frame)
                     .arg(is_backward ? " backward" : "", duration_text(to_milliseconds(timing.step.wall())),
                          timing.step.warmup ? " (warm-up)" : "");
  for (std::size_t i = 0; i < layers_.size(); ++i) {
    const Nanoseconds time = layers_[i].time_in(timing);
    if (time == 0 && (shows_stages_ || i >= kMainPhases.size())) continue;
    text += QString("<tr><td style='color:%1'>■</td><td>%2&nbsp;&nbsp;</td><td align=right>%3</td></tr>")
                .arg(layers_[i].color.name(), layers_[i].name.toHtmlEscaped(),
                     duration_text(to_milliseconds(time)));
  }
  return text + "</table>";
}

void FrameChart::mousePressEvent(QMouseEvent* event) { mouseMoveEvent(event); }

void FrameChart::mouseMoveEvent(QMouseEvent* event) {
  const StepTiming* timing = timing_at(event->position().x());
  if (timing == nullptr || !event->buttons().testFlag(Qt::LeftButton)) return;
  const int frame = timing->step.frame;
  player_.set_playing(false);
  player_.seek(frame);
}

bool FrameChart::event(QEvent* event) {
  if (event->type() == QEvent::Resize || event->type() == QEvent::PaletteChange) is_stale_ = true;
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const StepTiming* timing = timing_at(help->x());
  QToolTip::showText(help->globalPos(), timing != nullptr ? describe_step(*timing) : QString(), this);
  return true;
}

}  // namespace phaselens::ui
