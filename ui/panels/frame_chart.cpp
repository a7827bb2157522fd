#include "ui/panels/frame_chart.h"

#include <QApplication>
#include <QHelpEvent>
#include <QToolTip>

#include "ui/model/player.h"
#include "ui/style/theme.h"

namespace phaselens::ui {

FrameChart::FrameChart(StepFigure figure, RunLog& log, Player& player)
    : log_(log), player_(player), chart_(figure) {
  setObjectName(figure == StepFigure::wall_share ? "wall-share-chart" : "busy-time-chart");
  setMinimumSize(240, 64);
  connect(&log, &RunLog::shown_changed, this, &FrameChart::outdate);
  connect(&log, &RunLog::selection_changed, this, qOverload<>(&QWidget::update));
  connect(&player, &Player::playhead_moved, this, qOverload<>(&QWidget::update));
}

void FrameChart::set_options(const StepChartOptions& options) {
  options_ = options;
  outdate();
}

void FrameChart::outdate() {
  is_stale_ = true;
  update();
}

void FrameChart::replot() {
  is_stale_ = false;
  const RunRecord* run = log_.shown();
  plotted_id_ = run != nullptr ? run->id : 0;
  plotted_ = QPixmap(size() * devicePixelRatioF());
  plotted_.setDevicePixelRatio(devicePixelRatioF());
  plotted_.fill(theme().panel);
  QPainter painter(&plotted_);
  painter.setFont(font());
  chart_.paint(painter, size(), run, options_);
  if (!chart_.columns().empty() || !chart_.stacks()) return;
  painter.setPen(theme().muted);
  const bool is_starting = run != nullptr && run->state == RunState::running;
  painter.drawText(chart_.area(), Qt::AlignCenter,
                   !is_starting ? "Click the picture or press Space, and each frame's time appears here"
                   : run->setup && run->setup->device.starts_with("opencl") ? "Compiling kernels…"
                                                                            : "Waiting for the first frame…");
}

const RunRecord* FrameChart::plotted_run() const {
  const RunRecord* run = log_.shown();
  return run != nullptr && run->id == plotted_id_ && plotted_steps() > 0 &&
                 plotted_steps() <= std::ssize(run->timings)
             ? run
             : nullptr;
}

void FrameChart::paintEvent(QPaintEvent* /*event*/) {
  if (is_stale_) replot();
  QPainter painter(this);
  painter.drawPixmap(0, 0, plotted_);
  const RunRecord* run = log_.shown();
  if (run == nullptr || chart_.columns().empty()) return;
  const QRect area = chart_.area();
  painter.setClipRect(area);
  paint_selection(painter, *run);
  painter.setRenderHint(QPainter::Antialiasing);
  if (const auto step = run->step_of(player_.playhead())) {
    painter.fillRect(QRectF(std::round(chart_.x_of(*step + 0.5)) - 0.75, area.top(), 1.5, area.height()),
                     theme().text);
  }
}

// The rest is dimmed, so that the selected steps keep their colours.
void FrameChart::paint_selection(QPainter& painter, const RunRecord& run) const {
  if (!log_.selection()) return;
  const StepRange steps = steps_touched(run.profile->steps, *log_.selection());
  const auto edge = [&](int step) { return qRound(std::clamp<double>(chart_.x_of(step), -1, width())); };
  QColor veil = theme().panel;
  veil.setAlpha(160);
  painter.fillRect(0, 0, edge(steps.first), height(), veil);
  painter.fillRect(edge(steps.end), 0, width(), height(), veil);
  for (const int x : {edge(steps.first), edge(steps.end) - 1})
    painter.fillRect(x, 0, 1, height(), theme().accent);
}

std::optional<int> FrameChart::step_under(double x) const {
  if (plotted_run() == nullptr || x < chart_.area().left()) return std::nullopt;
  const auto column =
      std::ranges::upper_bound(chart_.columns(), chart_.step_at(x), std::less(), &StepColumn::end_step);
  return column != chart_.columns().end() ? std::optional(column->slowest_step) : std::nullopt;
}

QString FrameChart::describe_step(int step) const {
  const StepTiming& timing = log_.shown()->timings[step];
  const bool is_backward = std::ranges::any_of(log_.shown()->backward_passes(), [&](const auto& pass) {
    return step >= pass.first && step < pass.second;
  });
  QString text = QString("<b>Frame %1</b>%2, %3%4<table cellspacing=2>")
                     .arg(timing.step.frame)
                     .arg(is_backward ? " backward" : "", duration_text(to_milliseconds(timing.step.wall())),
                          timing.step.warmup ? " (warm-up)" : "");
  for (const ChartLayer& layer : layers()) {
    const double ms = to_milliseconds(layer.time_in(timing));
    if (ms == 0) continue;
    const QString share = options_.as_percent
                              ? QString::number(100 * ms / to_milliseconds(timing.working()), 'g', 3) + '%'
                              : "";
    text += QString(
                "<tr><td style='color:%1'>■</td><td>%2&nbsp;&nbsp;</td><td align=right>%3</td>"
                "<td align=right>&nbsp;%4</td></tr>")
                .arg(layer.color.name(), layer.name.toHtmlEscaped(), duration_text(ms), share);
  }
  return text + "</table><small>Drag to select a range. The wheel zooms, and a double click fits.</small>";
}

void FrameChart::wheelEvent(QWheelEvent* event) {
  if (plotted_run() == nullptr || event->angleDelta().y() == 0) return;
  if (is_stale_) replot();
  const double factor = std::pow(0.7, std::clamp(event->angleDelta().y() / 120.0, -10.0, 100.0));
  const double fixed = chart_.step_at(event->position().x());
  const double exact = factor * shown().count();
  const auto count = static_cast<int>(std::clamp(factor > 1 ? std::ceil(exact) : exact, 1.0, 1e9));
  const int first = qRound(fixed - (fixed - shown().first) * count / shown().count());
  emit zoom_wanted(StepRange{first, first + count});
}

void FrameChart::mousePressEvent(QMouseEvent* event) {
  pressed_x_ = event->position().x();
  shown_when_pressed_ = shown();
  is_dragging_ = false;
  is_click_ = event->button() == Qt::LeftButton;
  if (is_click_ && step_under(pressed_x_)) player_.set_playing(false);
}

void FrameChart::mouseMoveEvent(QMouseEvent* event) {
  const double x = event->position().x();
  is_dragging_ = is_dragging_ || std::abs(x - pressed_x_) >= QApplication::startDragDistance();
  if (!is_dragging_ || plotted_run() == nullptr) return;
  if (event->buttons().testFlag(Qt::LeftButton)) {
    select_between(pressed_x_, x);
  } else {
    const int shift = qRound(chart_.step_at(pressed_x_) - chart_.step_at(x));
    emit zoom_wanted(StepRange{shown_when_pressed_.first + shift, shown_when_pressed_.end + shift});
  }
}

void FrameChart::select_between(double x, double other_x) {
  const auto step_near = [&](double at) -> const Step& {
    const double step = std::clamp<double>(chart_.step_at(at), shown().first, plotted_steps() - 1);
    return plotted_run()->timings[static_cast<int>(step)].step;
  };
  log_.select(Interval{step_near(std::min(x, other_x)).start, step_near(std::max(x, other_x)).end});
}

void FrameChart::mouseReleaseEvent(QMouseEvent* event) {
  const std::optional<int> under = step_under(event->position().x());
  if (is_dragging_ || !is_click_ || !under) return;
  const Step step = plotted_run()->timings[*under].step;
  // A look at a spike within the range keeps the range.
  if (const auto times = log_.selection(); times && (step.end <= times->start || step.start >= times->end))
    log_.select(std::nullopt);
  player_.seek(step.frame);
}

void FrameChart::mouseDoubleClickEvent(QMouseEvent* event) {
  emit zoom_wanted(std::nullopt);
  mousePressEvent(event);
  // Its release is no click: other steps are under the cursor by then.
  is_click_ = false;
}

bool FrameChart::event(QEvent* event) {
  if (event->type() == QEvent::Resize || event->type() == QEvent::PaletteChange) is_stale_ = true;
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const std::optional<int> step = step_under(help->x());
  QToolTip::showText(help->globalPos(), step ? describe_step(*step) : QString(), this);
  return true;
}

}  // namespace phaselens::ui
