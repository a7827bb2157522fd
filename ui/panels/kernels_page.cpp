#include "ui/panels/kernels_page.h"

#include <QPainter>

#include "core/base/text.h"
#include "core/profile/frames.h"
#include "core/profile/short_names.h"
#include "ui/model/run_details.h"
#include "ui/panels/plot_view.h"
#include "ui/panels/step_columns.h"
#include "ui/style/icons.h"
#include "ui/style/theme.h"
#include "ui/style/widgets.h"

namespace phaselens::ui {
namespace {

constexpr int kTotalColumn = 2;
constexpr std::size_t kMostRows = 1000;

void paint_histogram(QPainter& painter, QSize size, const RunLog& log, const RunDetails& details) {
  constexpr int kBins = 40;
  std::vector<double> times;
  const RunRecord* run = log.shown();
  if (run == nullptr) return;
  for (const StepTiming& frame :
       sum_into_frames(details.range() != nullptr ? details.range()->excerpt.timings : run->timings,
                       run->summary.origin)) {
    if (!frame.step.warmup) times.push_back(to_milliseconds(frame.working()));
  }
  const Distribution spread = describe(times);
  if (spread.p99 <= 0) return;
  const double top = round_up_nicely(1.1 * spread.p99);
  std::array<int, kBins> counts{};
  for (const double ms : times) ++counts[static_cast<int>(std::min(kBins - 1.0, kBins * ms / top))];

  painter.setPen(theme().text);
  const int line = painter.fontMetrics().height();
  const QRectF area = QRect(QPoint(), size).marginsRemoved({40, 2 * line + 10, 14, line + 8});
  painter.drawText(QRectF(area.left(), 4, area.width(), line),
                   "Work of " + to_qt(counted(std::ssize(times), "warm frame")));
  const double width = area.width() / kBins;
  for (int bin = 0; bin < kBins; ++bin) {
    const double height =
        counts[bin] > 0 ? std::max(2.0, area.height() * counts[bin] / std::ranges::max(counts)) : 0;
    painter.fillRect(QRectF(area.left() + bin * width, area.bottom() - height, width - 1, height),
                     theme().accent);
  }
  painter.setPen(theme().muted);
  painter.drawLine(area.bottomLeft(), area.bottomRight());
  const QRectF count_axis(0, area.top() - line / 2.0, area.left() - 6, area.height() + line);
  painter.drawText(count_axis, Qt::AlignRight | Qt::AlignTop, QString::number(std::ranges::max(counts)));
  painter.drawText(count_axis, Qt::AlignRight | Qt::AlignBottom, "0");
  const QRectF axis(area.left(), area.bottom() + 3, area.width(), line);
  painter.drawText(axis, Qt::AlignLeft, "0");
  painter.drawText(axis, Qt::AlignHCenter, duration_text(top / 2));
  painter.drawText(axis, Qt::AlignRight, "≥ " + duration_text(top));
  const double x = area.left() + area.width() * spread.median / top;
  painter.drawLine(QPointF(x, area.top() - 3), QPointF(x, area.bottom()));
  painter.drawText(QRectF(std::clamp(x - 60, 0.0, size.width() - 120.0), area.top() - line - 3, 120, line),
                   Qt::AlignHCenter, "median " + duration_text(spread.median));
}

class Histogram final : public QWidget {
 public:
  Histogram(const RunLog& log, const RunDetails& details) : log_(log), details_(details) {
    setFixedWidth(330);
    connect(&log, &RunLog::shown_changed, this, qOverload<>(&QWidget::update));
    connect(&details, &RunDetails::range_changed, this, qOverload<>(&QWidget::update));
  }

 private:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    paint_histogram(painter, size(), log_, details_);
  }

  const RunLog& log_;
  const RunDetails& details_;
};

}  // namespace

KernelsPage::KernelsPage(const RunLog& log, const RunDetails& details) : log_(log), details_(details) {
  table_->setObjectName("kernels");
  style_as_figures(*table_, {"Kernel or copy", "Count", "Total", "Share", "Median", "p95", "Bytes/s"});
  table_->sortByColumn(kTotalColumn, Qt::DescendingOrder);
  QBoxLayout* layout = lay_out(*this, QBoxLayout::LeftToRight, {10, 4, 0, 4}, 8);
  layout->addWidget(table_, 1);
  layout->addWidget(make_rule(Qt::Vertical));
  layout->addWidget(new Histogram(log, details));
  connect(&details, &RunDetails::changed, this, &KernelsPage::list_kernels);
  connect(&details, &RunDetails::range_changed, this, &KernelsPage::list_kernels);
}

void KernelsPage::paint_chart(QPainter& painter, QSize size) {
  constexpr int kBarPitch = 32;
  Plot plot{"Total time of the costliest kernels and copies"};
  for (const KernelRow& row : details_.kernels()) {
    if (std::ssize(plot.bars) >= size.height() / kBarPitch - 2) break;
    plot.bars.push_back({shorten(plain_kernel_name(row.name.text()), 200),
                         {{std::string(phase_name(row.phase)), row.total_ms}}});
  }
  const int bars_width = size.width() * 11 / 20;
  paint_plot(painter, {bars_width, size.height()}, plot);
  painter.translate(bars_width, 0);
  paint_histogram(painter, size - QSize(bars_width, 0), log_, details_);
}

void KernelsPage::list_kernels() {
  const std::vector<KernelRow>& rows = details_.kernels();
  const double floor_ms =
      details_.timeline() != nullptr ? to_milliseconds(details_.timeline()->profile().timer_floor) : 0;
  double all_ms = 0;
  for (const KernelRow& row : rows) all_ms += row.total_ms;
  table_->setSortingEnabled(false);
  table_->setRowCount(static_cast<int>(std::min(rows.size(), kMostRows)));
  for (int index = 0; index < table_->rowCount(); ++index) {
    const KernelRow& row = rows[index];
    const auto time_cell = [](double ms) { return make_figure_cell(duration_text(ms), ms); };
    QString name = to_qt(plain_kernel_name(row.name.text()));
    if (row.phase == Phase::kernel && row.each_ms.mean < 2 * floor_ms)
      name += "   (at most: an empty kernel reads " + duration_text(floor_ms) + ')';
    int column = 0;
    for (QTableWidgetItem* cell :
         {make_name_cell(name, swatch(phase_color(row.phase), devicePixelRatioF())),
          make_figure_cell(QString::number(row.count), static_cast<double>(row.count)),
          time_cell(row.total_ms),
          make_figure_cell(QString::number(all_ms > 0 ? 100 * row.total_ms / all_ms : 0, 'f', 1) + '%',
                           row.total_ms),
          time_cell(row.each_ms.median), time_cell(row.each_ms.p95),
          make_figure_cell(row.bytes_per_second > 0 ? to_qt(format_bytes(row.bytes_per_second)) : "–",
                           row.bytes_per_second)}) {
      table_->setItem(index, column++, cell);
    }
  }
  table_->setSortingEnabled(true);
}

}  // namespace phaselens::ui
