#include "ui/panels/timeline_painter.h"

#include <cmath>

#include "core/base/text.h"
#include "ui/style/theme.h"

namespace phaselens::ui {
namespace {

using Layout = TimelineLayout;

// More than this would hide the spans, so then only the hovered one has its arrow.
constexpr std::size_t kMostArrows = 60;
constexpr int kNarrowestNamed = 28;

Nanoseconds origin_of(const Timeline& timeline) {
  return timeline.profile().steps.empty() ? 0 : timeline.profile().steps.front().start;
}

void paint_ruler(QPainter& painter, const Timeline& timeline, const Layout& layout) {
  const auto gap =
      static_cast<Nanoseconds>(std::max(1.0, std::pow(10, std::ceil(std::log10(90 * layout.per_pixel())))));
  const Nanoseconds step = static_cast<double>(gap) / layout.per_pixel() > 450 && gap >= 10   ? gap / 5
                           : static_cast<double>(gap) / layout.per_pixel() > 180 && gap >= 10 ? gap / 2
                                                                                              : gap;
  const Nanoseconds origin = origin_of(timeline);
  const int decimals = std::max(0, 6 - static_cast<int>(std::floor(std::log10(static_cast<double>(step)))));
  for (Nanoseconds time = (layout.shown.start - origin) / step * step; time <= layout.shown.end - origin;
       time += step) {
    const double x = std::round(layout.x_of(origin + time));
    const QString text = QString::number(to_milliseconds(time), 'f', decimals) + " ms";
    const QRectF box(x + 4, 2, painter.fontMetrics().horizontalAdvance(text) + 1, 16);
    if (x >= Layout::kGutter) painter.fillRect(QRectF(x, 4, 1, 12), theme().border);
    // Part of a number would read as another number.
    if (box.left() < Layout::kGutter || box.right() > layout.view.width()) continue;
    painter.setPen(theme().muted);
    painter.drawText(box, Qt::AlignVCenter, text);
  }
}

void paint_steps(QPainter& painter, const Timeline& timeline, const Layout& layout, int playhead) {
  constexpr int kTop = 20;
  const std::vector<Step>& steps = timeline.profile().steps;
  for (auto step = std::ranges::upper_bound(steps, layout.shown.start, {}, &Step::end);
       step != steps.end() && step->start < layout.shown.end;
       step = std::max(step + 1,
                       std::ranges::upper_bound(steps, step->start + layout.narrowest(), {}, &Step::end))) {
    const double left = std::max<double>(Layout::kGutter, layout.x_of(step->start));
    const QRectF box(left, kTop,
                     std::max(2.0, std::min<double>(layout.view.width(), layout.x_of(step->end)) - left - 1),
                     15);
    painter.fillRect(box, step->frame == playhead ? theme().accent : theme().border);
    if (box.width() < kNarrowestNamed) continue;
    painter.setPen(step->frame == playhead ? theme().panel : theme().text);
    painter.drawText(box, Qt::AlignCenter,
                     QString::number(step->frame) + (step->warmup && box.width() > 90 ? " (warm-up)" : ""));
  }
}

void paint_block(QPainter& painter, const Timeline::Block& block, int top, const Layout& layout,
                 const TimelineState& state) {
  const double left = std::max<double>(Layout::kGutter, layout.x_of(block.time.start));
  const double right = std::min<double>(layout.view.width(), layout.x_of(block.time.end));
  const QRectF box(left, top + 1, std::max(1.0, right - left - (right - left > 6 ? 1 : 0)),
                   Layout::kRowHeight - 2);
  const Phase phase = block.span->phase;
  const bool is_dimmed = state.picked_phase && phase != *state.picked_phase;
  QColor color = phase_color(phase);
  color.setAlphaF(is_dimmed ? 0.25F : 1.0F);
  painter.fillRect(box, color);
  if (block.span == state.hovered) {
    painter.setPen(theme().text);
    painter.drawRect(box.adjusted(0, 0, -1, -1));
  }
  if (box.width() < kNarrowestNamed) return;
  painter.setPen(is_dimmed || phase == Phase::idle ? theme().muted : QColor(12, 14, 18));
  const QString name = to_qt(shorten(block.span->name.text(), static_cast<std::size_t>(box.width() / 4)));
  painter.drawText(box.adjusted(4, 0, -2, 0), Qt::AlignVCenter,
                   painter.fontMetrics().elidedText(name, Qt::ElideRight, static_cast<int>(box.width()) - 6));
}

void paint_arrow(QPainter& painter, const Timeline::Launch& launch, const Layout& layout) {
  const QPointF from(layout.x_of(launch.call.span->start),
                     layout.y_of(launch.call.row) + Layout::kRowHeight - 2);
  const QPointF to(layout.x_of(launch.work.span->start), layout.y_of(launch.work.row) + 2);
  painter.drawLine(from, to);
  for (const int turn : {-28, 28}) {
    QLineF barb(to, from);
    barb.setLength(5);
    barb.setAngle(barb.angle() + turn);
    painter.drawLine(barb);
  }
}

void paint_selection(QPainter& painter, Interval selection, const Layout& layout) {
  const QRectF box(QPointF(layout.x_of(selection.start), 0),
                   QPointF(layout.x_of(selection.end), layout.view.height()));
  QColor tint = theme().accent;
  tint.setAlpha(50);
  painter.fillRect(box, tint);
  const QString text = duration_text(to_milliseconds(selection.end - selection.start));
  QRectF label(0, 1, painter.fontMetrics().horizontalAdvance(text) + 12, 17);
  label.moveLeft(box.center().x() - label.width() / 2);
  painter.fillRect(label, theme().accent);
  painter.setPen(theme().panel);
  painter.drawText(label, Qt::AlignCenter, text);
}

}  // namespace

void paint_timeline(QPainter& painter, const Timeline& timeline, const Layout& layout,
                    const TimelineState& state, int playhead) {
  const auto [width, height] = std::pair(layout.view.width(), layout.view.height());
  QFont font = painter.font();
  font.setPixelSize(11);
  painter.setFont(font);
  painter.setClipRect(0, Layout::kRulerHeight, width, height);
  std::vector<const Timeline::Launch*> arrows;
  const int end_row = std::min(static_cast<int>(timeline.rows().size()), layout.row_at(height) + 1);
  for (int row = layout.row_at(Layout::kRulerHeight); row < end_row; ++row) {
    const int top = layout.y_of(row);
    if (const std::string& lane = timeline.rows()[row].lane; !lane.empty()) {
      painter.fillRect(0, top, width, 1, theme().border);
      painter.setPen(theme().text);
      painter.drawText(QRect(12, top, Layout::kGutter - 16, Layout::kRowHeight), Qt::AlignVCenter,
                       painter.fontMetrics().elidedText(to_qt(lane), Qt::ElideMiddle, Layout::kGutter - 16));
    }
    for (const Timeline::Block& block : timeline.blocks(row, layout.shown, layout.narrowest())) {
      paint_block(painter, block, top, layout, state);
      if (arrows.size() > kMostArrows || block.span->lane_kind != LaneKind::device) continue;
      const Timeline::Launch* launch = timeline.launch_of(*block.span);
      if (launch != nullptr && launch->call.span->end >= layout.shown.start)
        arrows.insert(arrows.end(), std::min(block.count, kMostArrows + 1), launch);
    }
  }
  if (arrows.size() > kMostArrows) arrows.clear();
  if (const Timeline::Launch* launch =
          state.hovered != nullptr ? timeline.launch_of(*state.hovered) : nullptr)
    arrows.push_back(launch);
  painter.setClipRect(Layout::kGutter, Layout::kRulerHeight, width, height);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(theme().text, 0.9));
  for (const Timeline::Launch* launch : arrows) paint_arrow(painter, *launch, layout);
  painter.setRenderHint(QPainter::Antialiasing, false);

  painter.setClipRect(Layout::kGutter, 0, width, height);
  paint_ruler(painter, timeline, layout);
  paint_steps(painter, timeline, layout, playhead);
  if (state.selection) paint_selection(painter, *state.selection, layout);
  painter.setClipping(false);
  painter.setPen(theme().muted);
  painter.drawText(QRect(12, 20, Layout::kGutter, 15), Qt::AlignVCenter, "frame");
}

QString describe_block(const Timeline& timeline, const Timeline::Block& block) {
  const Span& span = *block.span;
  const auto escaped = [](Label label) { return to_qt(shorten(label.text(), 400)).toHtmlEscaped(); };
  if (block.count > 1) {
    return QString("<b>%1 spans</b> in %2, among them %3. Zoom in to tell them apart.")
        .arg(block.count)
        .arg(duration_text(to_milliseconds(block.time.end - block.time.start)), escaped(span.name));
  }
  QString text = QString("<b>%1</b><br><span style='color:%2'>■</span> %3, %4, by %5")
                     .arg(escaped(span.name), phase_color(span.phase).name(), to_qt(phase_name(span.phase)),
                          duration_text(to_milliseconds(span.duration())),
                          span.clock == Clock::host ? "the host's clock" : "the device's clock");
  if (span.stage != Label()) text += "<br>in " + escaped(span.stage);
  if (span.step != kNoStep && span.step < std::ssize(timeline.profile().steps))
    text += QString("<br>for frame %1").arg(timeline.profile().steps[span.step].frame);
  if (span.bytes > 0)
    text += "<br>" + to_qt(format_bytes(static_cast<double>(span.bytes))) +
            (span.is_pageable ? ", pageable" : "");
  if (const Timeline::Launch* launch = timeline.launch_of(span))
    text +=
        "<br>ran " +
        duration_text(std::max(0.0, to_milliseconds(launch->work.span->start - launch->call.span->start))) +
        " after its launch";
  return text;
}

}  // namespace phaselens::ui
