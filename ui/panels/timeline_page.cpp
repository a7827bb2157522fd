#include "ui/panels/timeline_page.h"

#include "core/base/text.h"
#include "ui/model/run_details.h"
#include "ui/style/theme.h"
#include "ui/style/widgets.h"

namespace phaselens::ui {
namespace {

QString describe(const RangeDetails& range) {
  const RangeStatistics& statistics = range.statistics;
  const double length_ms = to_milliseconds(range.times.end - range.times.start);
  const auto share = [&](Nanoseconds time) {
    const double percent = 100 * to_milliseconds(time) / length_ms;
    return QString("%1 (%2%)")
        .arg(duration_text(to_milliseconds(time)))
        .arg(percent, 0, 'f', percent < 10 ? 1 : 0);
  };
  QStringList parts{"<b>" + duration_text(length_ms) + "</b>"};
  for (const Phase phase : kPhases) {
    if (statistics.wall[phase] == 0) continue;
    parts << QString("<font color=%1>■</font> %2 %3")
                 .arg(phase_color(phase).name(), to_qt(phase_name(phase)), share(statistics.wall[phase]));
  }
  QStringList counts{to_qt(counted(statistics.spans, "span")), to_qt(counted(statistics.kernels, "kernel"))};
  if (statistics.copies > 0) counts << to_qt(counted(statistics.copies, "transfer"));
  parts << counts.join(", ");
  if (statistics.device_busy > 0) parts << "device busy " + share(statistics.device_busy);
  // Lines break only between the parts.
  return "<nobr>" + parts.join("&nbsp;&nbsp;</nobr> <nobr>") + "</nobr>";
}

}  // namespace

TimelinePage::TimelinePage(RunLog& log, const RunDetails& details, Player& player)
    : details_(details), view_(new TimelineView(log, details, player)), statistics_(make_paragraph({})) {
  statistics_->setObjectName("range-statistics");
  statistics_->setTextFormat(Qt::RichText);
  statistics_->setContentsMargins(12, 3, 12, 3);
  QBoxLayout* layout = lay_out(*this, QBoxLayout::TopToBottom, {}, 0);
  layout->addWidget(view_, 1);
  layout->addWidget(make_rule(Qt::Horizontal));
  layout->addWidget(statistics_);
  connect(&details, &RunDetails::range_changed, this, &TimelinePage::show_statistics);
  show_statistics();
}

void TimelinePage::show_statistics() {
  const RangeDetails* range = details_.range();
  statistics_->setEnabled(range != nullptr);
  statistics_->setText(range != nullptr ? describe(*range)
                                        : "Drag across the spans for the statistics of a range");
}

void TimelinePage::paint_chart(QPainter& painter, QSize size) {
  const Timeline* timeline = details_.timeline();
  if (timeline == nullptr) return;
  const int legend_height =
      paint_legend(painter, QRect(QPoint(), size).adjusted(TimelineLayout::kGutter, 0, 0, 0),
                   legend_of(timeline->profile().spans));
  painter.translate(0, legend_height);
  // Whole rows only.
  const int rows =
      (size.height() - legend_height - TimelineLayout::kRulerHeight) / TimelineLayout::kRowHeight;
  TimelineLayout layout{size, view_->state().selection.value_or(view_->state().shown)};
  layout.view.setHeight(layout.y_of(rows) - 1);
  paint_timeline(painter, *timeline, layout,
                 {.shown = layout.shown, .selection = {}, .picked_phase = view_->state().picked_phase}, -1);
}

}  // namespace phaselens::ui
