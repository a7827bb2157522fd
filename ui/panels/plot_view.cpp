#include "ui/panels/plot_view.h"

#include <QPainter>
#include <cmath>

#include "core/media/color_maps.h"
#include "ui/charts/series_plot.h"
#include "ui/panels/chart_source.h"
#include "ui/panels/step_columns.h"
#include "ui/style/theme.h"

namespace phaselens::ui {
namespace {

QColor part_color(const std::string& name, int index) {
  const auto* phase = std::ranges::find(kPhases, name, phase_name);
  return phase != kPhases.end() ? phase_color(*phase) : to_color(label_color(index));
}

// From data to a share of the axis.
struct Axis {
  bool is_logarithmic = false;
  double low = INFINITY;
  double high = -INFINITY;

  void take(double value) {
    if (is_logarithmic && value <= 0) return;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  double share_of(double value) const {
    if (high <= low) return 0.5;
    return is_logarithmic ? std::log(std::max(value, low) / low) / std::log(high / low)
                          : (value - low) / (high - low);
  }
  // Widens it to round figures, and gives those.
  std::vector<double> round_off() {
    std::vector<double> ticks;
    if (!(high > 0)) return ticks;
    if (is_logarithmic) {
      const auto first = static_cast<int>(std::floor(std::log10(low)));
      for (int power = first; power <= std::max<double>(first + 1, std::ceil(std::log10(high))); ++power)
        ticks.push_back(std::pow(10, power));
    } else {
      const double gap = tick_gap(high / 5);
      for (int i = 0; ticks.empty() || ticks.back() < high; ++i) ticks.push_back(i * gap);
    }
    low = ticks.front();
    high = ticks.back();
    return ticks;
  }
};

void paint_bars(QPainter& painter, QRect area, const Plot& plot) {
  Legend legend;
  std::vector<double> totals;
  for (const Bar& bar : plot.bars) {
    totals.push_back(0);
    for (const auto& [name, ms] : bar.parts) {
      totals.back() += ms;
      if (std::ranges::count(legend, to_qt(name), &std::pair<QString, QColor>::first) == 0)
        legend.emplace_back(to_qt(name), part_color(name, static_cast<int>(legend.size())));
    }
  }
  const int line = painter.fontMetrics().height();
  area.adjust(0, paint_legend(painter, area, legend) + 4, 0, -line - 4);
  const double pitch =
      std::min<double>(line + 64, static_cast<double>(area.height()) / static_cast<double>(totals.size()));
  const double longest = std::max(1e-9, std::ranges::max(totals));
  const double per_ms = (area.width() - 64) / longest;
  const double foot = area.top() + pitch * static_cast<double>(totals.size());
  const double gap = tick_gap(70 / per_ms);
  painter.fillRect(QRectF(area.left(), foot, area.width(), 1), theme().border);
  for (int tick = 0; tick * gap <= longest; ++tick) {
    const double x = area.left() + tick * gap * per_ms;
    painter.fillRect(QRectF(x, foot, 1, 4), theme().muted);
    painter.drawText(QRectF(tick == 0 ? x : x - 40, foot + 4, 80, line),
                     tick == 0 ? Qt::AlignLeft : Qt::AlignHCenter,
                     tick == 0 ? "0" : QString::number(tick * gap) + " ms");
  }
  for (std::size_t i = 0; i < totals.size(); ++i) {
    QRectF box(area.left(), area.top() + static_cast<double>(i) * pitch + line + 1, 0,
               std::max(4.0, pitch - line - 8));
    painter.setPen(theme().text);
    painter.drawText(
        QRectF(area.left(), box.top() - line - 1, area.width(), line),
        painter.fontMetrics().elidedText(to_qt(plot.bars[i].name), Qt::ElideMiddle, area.width()));
    for (const auto& [name, ms] : plot.bars[i].parts) {
      box = {box.right(), box.top(), ms * per_ms, box.height()};
      painter.fillRect(box,
                       std::ranges::find(legend, to_qt(name), &std::pair<QString, QColor>::first)->second);
    }
    painter.drawText(QRectF(box.right() + 6, box.center().y() - line / 2.0, 70, line),
                     duration_text(totals[i]));
  }
}

void paint_curves(QPainter& painter, QRect area, const Plot& plot) {
  const int line = painter.fontMetrics().height();
  Legend legend;
  for (const Curve& curve : plot.curves)
    legend.emplace_back(to_qt(curve.name), to_color(label_color(static_cast<int>(legend.size()))));
  const int legend_height = paint_legend(painter, area, legend);
  area.adjust(line + 44, legend_height + 8, -14, -2 * line - 6);
  painter.drawText(QRect(area.left(), area.bottom() + line + 6, area.width(), line), Qt::AlignHCenter,
                   to_qt(plot.x_label));
  painter.save();
  painter.translate(0, area.center().y());
  painter.rotate(-90);
  painter.drawText(QRect(-200, 2, 400, line), Qt::AlignHCenter, to_qt(plot.y_label));
  painter.restore();
  Axis across{plot.is_logarithmic};
  Axis up{plot.is_logarithmic};
  for (const Curve& curve : plot.curves) {
    for (const auto [x, y] : curve.points) {
      across.take(x);
      up.take(y);
    }
  }
  const std::vector<double> ticks = up.round_off();
  const auto place = [&](PlotPoint at) {
    return QPointF(area.left() + across.share_of(at.x) * area.width(),
                   area.bottom() + 1 - up.share_of(at.y) * area.height());
  };
  for (const double tick : ticks) {
    const double y = std::round(place({across.low, tick}).y());
    painter.fillRect(QRectF(area.left(), y, area.width(), 1), theme().border);
    painter.drawText(QRectF(0, y - line / 2.0, area.left() - 8, line), Qt::AlignRight, QString::number(tick));
  }
  double free_from = 0;
  for (const PlotPoint point : plot.curves.front().points) {
    if (place(point).x() < free_from) continue;
    painter.drawText(QRectF(place(point).x() - 40, area.bottom() + 4, 80, line), Qt::AlignHCenter,
                     QString::number(point.x, 'g', 4));
    free_from = place(point).x() + 36;
  }

  QList<PlotSeries> series;
  for (const Curve& curve : plot.curves) {
    PlotSeries& drawn = series.emplace_back(legend[series.size()].second);
    for (const auto [x, y] : curve.points) drawn.points << QPointF(across.share_of(x), up.share_of(y));
  }
  SeriesPlot(SeriesPlot::Kind::lines).paint(painter, area, series, QRectF(0, 0, 1, 1));
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  for (qsizetype i = 0; i < series.size(); ++i) {
    painter.setBrush(series[i].color);
    for (const PlotPoint point : plot.curves[i].points) painter.drawEllipse(place(point), 2.5, 2.5);
  }
  painter.setBrush(Qt::NoBrush);
  painter.setPen(QPen(theme().text, 1.3));
  for (const PlotMark& mark : plot.marks) {
    painter.drawEllipse(place(mark.at), 5, 5);
    // Several would be written over each other, and the conclusions name them all.
    if (plot.marks.size() == 1) painter.drawText(place(mark.at) + QPointF(8, -8), to_qt(mark.text));
  }
}

}  // namespace

void paint_plot(QPainter& painter, QSize size, const Plot& plot) {
  QRect area = QRect(QPoint(), size).marginsRemoved({2, 3, 2, 2});
  painter.setPen(theme().text);
  painter.drawText(area, painter.fontMetrics().elidedText(to_qt(plot.title), Qt::ElideRight, area.width()));
  area.setTop(area.top() + painter.fontMetrics().height() + 2);
  if (!plot.bars.empty()) paint_bars(painter, area, plot);
  if (!plot.curves.empty()) paint_curves(painter, area, plot);
}

PlotView::PlotView() {
  setObjectName("plot");
  setMinimumSize(240, 120);
}

void PlotView::set_plot(const Plot& plot) {
  plot_ = plot;
  update();
}

void PlotView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  paint_plot(painter, size(), plot_);
}

}  // namespace phaselens::ui
