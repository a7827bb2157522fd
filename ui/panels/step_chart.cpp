#include "ui/panels/step_chart.h"

#include <numeric>

#include "ui/style/theme.h"

namespace phaselens::ui {
namespace {

constexpr int kAxisWidth = 58;
constexpr int kPixelsPerColumn = 2;
// In pixels, of a 100% bar.
constexpr double kThinnestShare = 2;
// The scale suits this share of the warm steps. The rest, and start-up, run off the top under a mark.
constexpr double kShareInScale = 0.97;

QString axis_label(double milliseconds, double top_ms) {
  if (milliseconds == 0) return "0";
  if (top_ms < 1) return QString::number(milliseconds * 1000) + " µs";
  return top_ms < 1000 ? QString::number(milliseconds) + " ms" : QString::number(milliseconds / 1000) + " s";
}

// Sync mostly lasts as long as the kernels that it waits for, so it lies under them as a broad band.
void put_sync_below(QList<PlotSeries>& series) {
  series.move(static_cast<int>(Phase::sync), 0);
  series[0].width = 4.5;
  series[0].color.setAlphaF(0.6F);
}

}  // namespace

StepChart::StepChart(StepFigure figure)
    : figure_(figure), plot_(stacks() ? SeriesPlot::Kind::stacked_areas : SeriesPlot::Kind::lines) {}

double StepChart::x_of(double step) const {
  return area_.left() + (step - shown_.first) / shown_.count() * area_.width();
}

double StepChart::step_at(double x) const {
  return shown_.first + (x - area_.left()) / std::max(1, area_.width()) * shown_.count();
}

double StepChart::height_ms(const StepTiming& timing) const {
  if (stacks()) return to_milliseconds(timing.working());
  Nanoseconds busiest = 0;
  for (const Phase phase : kMainPhases) busiest = std::max(busiest, timing.busy[phase]);
  return to_milliseconds(busiest);
}

void StepChart::choose_scale(std::span<const StepTiming> timings) {
  const auto is_cold = [&](const StepColumn& column) { return timings[column.slowest_step].step.warmup; };
  const bool is_all_cold = std::ranges::all_of(columns_, is_cold);
  std::vector<double> heights;
  for (const StepColumn& column : columns_) {
    if (is_all_cold || !is_cold(column)) heights.push_back(height_ms(timings[column.slowest_step]));
  }
  std::ranges::sort(heights);
  // A scale that still fits is kept, so that a live chart does not twitch.
  const double needed = 1.05 * quantile(heights, kShareInScale);
  if (needed > top_ms_ || needed < 0.4 * top_ms_ || top_ms_ == 0) top_ms_ = round_up_nicely(needed);
}

void StepChart::paint(QPainter& painter, QSize size, const RunRecord* run, const StepChartOptions& options) {
  options_ = options;
  const auto timings = run != nullptr ? std::span(run->timings) : std::span<const StepTiming>();
  shown_ = options.zoom.value_or(StepRange{0, run != nullptr ? std::max(1, run->planned_steps()) : 1});
  layers_ = stacks() && options.by_stage ? stage_layers(timings) : std::vector<ChartLayer>();
  const bool shows_stages = !layers_.empty();
  if (!shows_stages) layers_ = stacks() ? wall_share_layers() : busy_time_layers();
  // Waiting on purpose is no cost, and comes last.
  if (is_percent()) layers_.pop_back();

  const int line = painter.fontMetrics().height();
  area_ = QRect(QPoint(), size).marginsRemoved({kAxisWidth, 1, 12, has_frame_axis() ? line + 4 : line / 2});
  area_.setTop(area_.top() + paint_heading(painter, area_, timings, shows_stages) + 5);
  columns_ = to_columns(timings, shown_, area_.width() / kPixelsPerColumn);
  if (columns_.empty() || area_.isEmpty()) return;
  choose_scale(timings);
  paint_axes(painter, *run);
  paint_series(painter, timings);
  paint_marks(painter, *run);
}

int StepChart::paint_heading(QPainter& painter, const QRect& room, std::span<const StepTiming> timings,
                             bool shows_stages) const {
  const QString title = stacks() ? "Wall share" : "Busy time";
  painter.setPen(theme().text);
  painter.drawText(room, Qt::AlignTop, title);
  const QRect beside = room.adjusted(painter.fontMetrics().horizontalAdvance(title) + 10, 0, 0, 0);
  const int end = std::min(shown_.end, static_cast<int>(timings.size()));
  timings = timings.first(end).subspan(std::min(shown_.first, end));
  Legend legend;
  for (const ChartLayer& layer : layers_) {
    if (std::ranges::any_of(timings, [&](const StepTiming& timing) { return layer.time_in(timing) > 0; }))
      legend.emplace_back(layer.name, layer.color);
  }
  if (is_percent()) legend.emplace_back("(thin shares are enlarged)", QColor());
  // On screen, the phases have their legend in the table beside the charts.
  if (!shows_stages && !options_.stands_alone) {
    const QString meaning = is_percent() ? "of each step's work, with thin shares enlarged to be seen"
                            : stacks()   ? "each instant goes to one phase, so they add up to the step"
                                         : "all the time a phase was at work, overlapped or not";
    legend = {{painter.fontMetrics().elidedText(meaning, Qt::ElideRight, beside.width()), {}}};
  }
  return paint_legend(painter, beside, legend);
}

void StepChart::paint_axes(QPainter& painter, const RunRecord& run) const {
  const int line = painter.fontMetrics().height();
  const int parts = area_.height() < 3 * line ? 1 : area_.height() < 8 * line ? 2 : 4;
  painter.setPen(theme().muted);
  for (int part = 0; part <= parts; ++part) {
    const int y = area_.bottom() + 1 - part * area_.height() / parts;
    painter.fillRect(area_.left(), y, area_.width(), 1, theme().border);
    painter.drawText(
        QRect(0, y - line / 2, kAxisWidth - 7, line), Qt::AlignRight | Qt::AlignVCenter,
        is_percent() ? QString("%1%").arg(100 * part / parts) : axis_label(top_ms_ * part / parts, top_ms_));
  }
  if (!has_frame_axis()) return;
  // Steps are labelled with their frames, which count down again in a backward pass.
  painter.drawText(QRect(0, area_.bottom() + 5, kAxisWidth - 16, line), Qt::AlignRight,
                   run.summary.origin == Origin::phaselens ? "frame" : "step");
  const int gap = std::max(1, qRound(tick_gap(shown_.count() * 60.0 / area_.width())));
  for (int step = divide_up(shown_.first, gap) * gap; x_of(step + 0.5) < area_.right() - 6; step += gap) {
    painter.fillRect(qRound(x_of(step + 0.5)), area_.bottom() + 1, 1, 4, theme().border);
    painter.drawText(QRectF(x_of(step + 0.5) - 40, area_.bottom() + 5, 80, line), Qt::AlignHCenter,
                     QString::number(run.frame_at(step)));
  }
}

// As shares of the chart's height.
std::vector<double> StepChart::levels_of(const StepTiming& timing) const {
  const double whole_ms = is_percent() ? to_milliseconds(timing.working()) : top_ms_;
  std::vector<double> levels;
  levels.reserve(layers_.size());
  for (const ChartLayer& layer : layers_)
    levels.push_back(whole_ms > 0 ? to_milliseconds(layer.time_in(timing)) / whole_ms : 0);
  if (is_percent() && whole_ms > 0) {
    for (double& level : levels) level = level > 0 ? std::max(level, kThinnestShare / area_.height()) : 0;
    *std::ranges::max_element(levels) -= std::reduce(levels.begin(), levels.end()) - 1;
  }
  if (stacks()) std::partial_sum(levels.begin(), levels.end(), levels.begin());
  for (double& level : levels) level = std::min(level, 1.0);
  return levels;
}

void StepChart::paint_series(QPainter& painter, std::span<const StepTiming> timings) {
  QList<PlotSeries> series(std::ssize(layers_));
  for (qsizetype i = 0; i < series.size(); ++i) series[i].color = layers_[i].color;
  for (const StepColumn& column : columns_) {
    const std::vector<double> levels = levels_of(timings[column.slowest_step]);
    for (qsizetype i = 0; i < series.size(); ++i) {
      if (stacks() || columns_.size() == 1) {
        series[i].points << QPointF(column.first_step, levels[i]) << QPointF(column.end_step, levels[i]);
      } else {
        series[i].points << QPointF(column.middle(), levels[i]);
      }
    }
  }
  if (!stacks()) {
    put_sync_below(series);
    for (PlotSeries& each : series) {
      if (std::ranges::all_of(each.points, [](QPointF point) { return point.y() == 0; })) each.points.clear();
    }
  }
  plot_.paint(painter, area_, series, QRectF(shown_.first, 0, shown_.count(), 1));
}

void StepChart::paint_marks(QPainter& painter, const RunRecord& run) const {
  const QString label = "backward";
  QColor shade = theme().text;
  shade.setAlpha(16);
  painter.save();
  for (const auto& [first, end] : run.backward_passes()) {
    const QRectF pass =
        QRectF(QPointF(x_of(first), area_.top()), QPointF(x_of(end), area_.bottom() + 1)) & area_;
    if (pass.isEmpty()) continue;
    painter.fillRect(pass, shade);
    painter.setPen(QPen(theme().muted, 1, Qt::DashLine));
    painter.drawLine(pass.topLeft(), pass.bottomLeft());
    painter.setPen(theme().text);
    if (pass.width() > painter.fontMetrics().horizontalAdvance(label) + 8)
      painter.drawText(pass, Qt::AlignHCenter, label);
  }
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(theme().text);
  for (const StepColumn& column : columns_) {
    if (is_percent() || height_ms(run.timings[column.slowest_step]) <= top_ms_) continue;
    const QPointF tip(x_of(column.middle()), area_.top() - 4);
    painter.drawPolygon(QPolygonF({tip, tip + QPointF(3, 4), tip + QPointF(-3, 4)}));
  }
  painter.restore();
}

}  // namespace phaselens::ui
