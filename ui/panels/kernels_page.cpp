#include "ui/panels/kernels_page.h"

#include <QPainter>

#include "core/base/text.h"
#include "core/profile/frames.h"
#include "core/profile/short_names.h"
#include "ui/model/run_details.h"
#include "ui/panels/step_columns.h"
#include "ui/style/icons.h"
#include "ui/style/theme.h"
#include "ui/style/widgets.h"

namespace phaselens::ui {
namespace {

constexpr int kTotalColumn = 2;
constexpr std::size_t kMostRows = 1000;

class Histogram final : public QWidget {
 public:
  explicit Histogram(const RunLog& log) : log_(log) {
    setFixedWidth(330);
    connect(&log, &RunLog::shown_changed, this, qOverload<>(&QWidget::update));
  }

 private:
  static constexpr int kBins = 40;

  void paintEvent(QPaintEvent* /*event*/) override {
    std::vector<double> times;
    const RunRecord* run = log_.shown();
    if (run == nullptr) return;
    for (const StepTiming& frame : sum_into_frames(run->timings, run->summary.origin)) {
      if (!frame.step.warmup) times.push_back(to_milliseconds(frame.working()));
    }
    const Distribution spread = describe(times);
    if (spread.p99 <= 0) return;
    const double top = round_up_nicely(1.1 * spread.p99);
    std::array<int, kBins> counts{};
    for (const double ms : times) ++counts[static_cast<int>(std::min(kBins - 1.0, kBins * ms / top))];

    QPainter painter(this);
    const int line = fontMetrics().height();
    const QRectF area = rect().marginsRemoved({14, 2 * line + 10, 14, line + 8});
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
    const QRectF axis(area.left(), area.bottom() + 3, area.width(), line);
    painter.drawText(axis, Qt::AlignLeft, "0");
    painter.drawText(axis, Qt::AlignHCenter, duration_text(top / 2));
    painter.drawText(axis, Qt::AlignRight, "≥ " + duration_text(top));
    const double x = area.left() + area.width() * spread.median / top;
    painter.drawLine(QPointF(x, area.top() - 3), QPointF(x, area.bottom()));
    painter.drawText(QRectF(std::clamp(x - 60, 0.0, this->width() - 120.0), area.top() - line - 3, 120, line),
                     Qt::AlignHCenter, "median " + duration_text(spread.median));
  }

  const RunLog& log_;
};

}  // namespace

KernelsPage::KernelsPage(const RunLog& log, const RunDetails& details) : details_(details) {
  table_->setObjectName("kernels");
  style_as_figures(*table_, {"Kernel or copy", "Count", "Total", "Share", "Median", "p95", "Bytes/s"});
  table_->sortByColumn(kTotalColumn, Qt::DescendingOrder);
  QBoxLayout* layout = lay_out(*this, QBoxLayout::LeftToRight, {10, 4, 0, 4}, 8);
  layout->addWidget(table_, 1);
  layout->addWidget(make_rule(Qt::Vertical));
  layout->addWidget(new Histogram(log));
  connect(&details, &RunDetails::changed, this, &KernelsPage::list_kernels);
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
