#include "ui/panels/timeline_view.h"

#include <QHelpEvent>
#include <QScrollBar>
#include <QToolTip>
#include <cmath>

#include "ui/model/player.h"
#include "ui/model/run_details.h"
#include "ui/style/theme.h"
#include "ui/style/widgets.h"

namespace phaselens::ui {
namespace {

constexpr Nanoseconds kShortestShown = 500;
constexpr int kDragThreshold = 4;

}  // namespace

TimelineView::TimelineView(RunLog& log, const RunDetails& details, Player& player)
    : log_(log), details_(details), player_(player) {
  setObjectName("timeline");
  style_as_panel(*this);
  setFocusPolicy(Qt::NoFocus);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  viewport()->setMouseTracking(true);
  verticalScrollBar()->setSingleStep(TimelineLayout::kRowHeight);
  connect(&details, &RunDetails::changed, this, &TimelineView::take_details);
  connect(&log, &RunLog::selection_changed, this, [this] {
    state_.selection = log_.selection();
    viewport()->update();
    emit selection_changed();
  });
  connect(&player, &Player::playhead_moved, viewport(), qOverload<>(&QWidget::update));
}

TimelineLayout TimelineView::layout() const {
  return {viewport()->size(), state_.shown, verticalScrollBar()->value()};
}

void TimelineView::point_out(int run_id, const Finding& finding) {
  to_point_out_ = {run_id, finding};
  take_details();
}

void TimelineView::take_details() {
  const Timeline* timeline = details_.timeline();
  state_.hovered = nullptr;
  if (std::exchange(run_id_, details_.run_id()) != details_.run_id()) {
    follows_run_ = true;
    state_.picked_phase.reset();
  }
  fit_scroll_bar();
  viewport()->update();
  if (timeline == nullptr) return;
  if (follows_run_) {
    show_times(timeline->extent());
    follows_run_ = true;
  }
  if (!to_point_out_ || to_point_out_->first != run_id_ ||
      to_point_out_->second.step >= std::ssize(timeline->profile().steps))
    return;
  const Finding finding = std::exchange(to_point_out_, std::nullopt)->second;
  const Step& step = timeline->profile().steps[finding.step];
  state_.picked_phase = finding.phase;
  show_times({step.start, step.end}, 0.1);
  player_.seek(step.frame);
}

void TimelineView::fit_scroll_bar() {
  const int rows = details_.timeline() != nullptr ? static_cast<int>(details_.timeline()->rows().size()) : 0;
  verticalScrollBar()->setRange(
      0, TimelineLayout::kRulerHeight + rows * TimelineLayout::kRowHeight - viewport()->height());
  verticalScrollBar()->setMinimum(0);
  verticalScrollBar()->setPageStep(viewport()->height());
}

void TimelineView::show_times(Interval times, double margin) {
  const Interval all = details_.timeline()->extent();
  const auto extra = static_cast<Nanoseconds>(margin * static_cast<double>(times.end - times.start));
  const Nanoseconds length =
      std::max(kShortestShown, std::min(times.end - times.start + 2 * extra, all.end - all.start));
  const Nanoseconds start = std::max(all.start, std::min(times.start - extra, all.end - length));
  state_.shown = {start, start + length};
  follows_run_ = false;
  viewport()->update();
}

void TimelineView::fit() {
  if (details_.timeline() == nullptr) return;
  show_times(state_.selection.value_or(details_.timeline()->extent()), 0.05);
  follows_run_ = !state_.selection;
}

std::optional<Timeline::Block> TimelineView::block_at(QPointF position) const {
  const Timeline* timeline = details_.timeline();
  const TimelineLayout places = layout();
  if (timeline == nullptr || position.y() < TimelineLayout::kRulerHeight ||
      position.x() < TimelineLayout::kGutter || places.row_at(position.y()) >= std::ssize(timeline->rows())) {
    return std::nullopt;
  }
  const auto blocks = timeline->blocks(places.row_at(position.y()),
                                       {places.time_at(position.x() - 1), places.time_at(position.x() + 1)},
                                       places.narrowest());
  return blocks.empty() ? std::nullopt : std::optional(blocks.front());
}

void TimelineView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(viewport());
  if (details_.timeline() != nullptr && !details_.timeline()->rows().empty()) {
    paint_timeline(painter, *details_.timeline(), layout(), state_, player_.playhead());
    return;
  }
  painter.setPen(theme().muted);
  painter.drawText(viewport()->rect(), Qt::AlignCenter, "After a run, every span of it appears here");
}

void TimelineView::resizeEvent(QResizeEvent* /*event*/) { fit_scroll_bar(); }

void TimelineView::wheelEvent(QWheelEvent* event) {
  if (details_.timeline() == nullptr || event->position().x() < TimelineLayout::kGutter) {
    QAbstractScrollArea::wheelEvent(event);
    return;
  }
  const double factor = std::pow(0.7, std::clamp(event->angleDelta().y() / 120.0, -10.0, 100.0));
  const Nanoseconds fixed = layout().time_at(event->position().x());
  const auto scaled = [&](Nanoseconds time) {
    return fixed + static_cast<Nanoseconds>(factor * static_cast<double>(time - fixed));
  };
  show_times({scaled(state_.shown.start), scaled(state_.shown.end)});
}

void TimelineView::mousePressEvent(QMouseEvent* event) {
  pressed_at_ = last_ = event->position();
  is_dragging_ = false;
}

void TimelineView::mouseMoveEvent(QMouseEvent* event) {
  if (details_.timeline() == nullptr) return;
  const QPointF at = event->position();
  const QPointF moved = at - std::exchange(last_, at);
  is_dragging_ = event->buttons() != Qt::NoButton &&
                 (is_dragging_ || (at - pressed_at_).manhattanLength() > kDragThreshold);
  if (!is_dragging_) {
    const auto block = block_at(at);
    const Span* hovered = block && block->count == 1 ? block->span : nullptr;
    if (std::exchange(state_.hovered, hovered) != hovered) viewport()->update();
  } else if (event->buttons().testFlag(Qt::LeftButton)) {
    // Playback would soon put another lap on show.
    player_.set_playing(false);
    const auto time_near = [&](double x) {
      return std::clamp(layout().time_at(x), state_.shown.start, state_.shown.end);
    };
    if (log_.shown() != nullptr && log_.shown()->id == run_id_)
      log_.select(Interval{time_near(std::min(at.x(), pressed_at_.x())),
                           time_near(std::max(at.x(), pressed_at_.x()))});
  } else {
    const auto shift = static_cast<Nanoseconds>(-moved.x() * layout().per_pixel());
    show_times({state_.shown.start + shift, state_.shown.end + shift});
    verticalScrollBar()->setValue(verticalScrollBar()->value() - qRound(moved.y()));
  }
}

void TimelineView::mouseReleaseEvent(QMouseEvent* event) {
  const Timeline* timeline = details_.timeline();
  if (timeline == nullptr || is_dragging_ || event->button() != Qt::LeftButton) return;
  state_.picked_phase.reset();
  log_.select(std::nullopt);
  viewport()->update();
  // A span leads to the frame that it worked for, which need not be the one whose time it ran in.
  const auto block = block_at(event->position());
  const std::vector<Step>& steps = timeline->profile().steps;
  const bool is_owned = block && block->span->step != kNoStep && block->span->step < std::ssize(steps);
  if (const Step* step =
          is_owned ? &steps[block->span->step] : timeline->step_at(layout().time_at(event->position().x()))) {
    const int frame = step->frame;
    player_.set_playing(false);
    player_.seek(frame);
  }
}

void TimelineView::mouseDoubleClickEvent(QMouseEvent* event) {
  const Timeline* timeline = details_.timeline();
  if (timeline == nullptr) return;
  const Step* step = event->position().y() < TimelineLayout::kRulerHeight
                         ? timeline->step_at(layout().time_at(event->position().x()))
                         : nullptr;
  if (const auto block = block_at(event->position())) {
    show_times(block->time, 0.5);
  } else {
    show_times(step != nullptr ? Interval{step->start, step->end} : timeline->extent(), 0.1);
    follows_run_ = step == nullptr;
  }
}

bool TimelineView::viewportEvent(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QAbstractScrollArea::viewportEvent(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const auto block = block_at(help->pos());
  QToolTip::showText(help->globalPos(),
                     block ? describe_block(*details_.timeline(), *block)
                           : "The wheel zooms and the right button pans.\nDrag to measure, click to reach "
                             "the frame, double-click to fit.",
                     this);
  return true;
}

}  // namespace phaselens::ui
