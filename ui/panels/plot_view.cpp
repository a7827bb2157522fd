#include "ui/panels/plot_view.h"

#include <QPainter>
#include <cmath>

#include "core/media/color_maps.h"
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
      const double gap = round_up_nicely(high / 4);
      for (int i = 0; ticks.empty() || ticks.back() < high; ++i) ticks.push_back(i * gap);
    }
    low = ticks.front();
    high = ticks.back();
    return ticks;
  }
};

}  // namespace

PlotView::PlotView() {
  setObjectName("plot");
  setMinimumSize(360, 120);
}

void PlotView::set_plot(const Plot& plot) {
  plot_ = plot;
  update();
}

void PlotView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  const int line = fontMetrics().height();
  painter.drawText(QRect(4, 2, width(), line),
                   fontMetrics().elidedText(to_qt(plot_.title), Qt::ElideRight, width()));
  const QRect area = rect().marginsRemoved({4, 2 * line + 12, 12, 4});
  if (!plot_.bars.empty()) paint_bars(painter, area);
  if (!plot_.curves.empty()) paint_curves(painter, area.marginsRemoved({48, 0, 12, line + 2}));
}

void PlotView::paint_legend(QPainter& painter, const QList<std::pair<QString, QColor>>& entries) const {
  const int line = fontMetrics().height();
  int x = 4;
  painter.setPen(theme().muted);
  for (const auto& [name, color] : entries) {
    if (color.isValid()) painter.fillRect(x, line + line / 2, 9, 9, color);
    x += color.isValid() ? 14 : 0;
    painter.drawText(QRect(x, line + 4, width(), line), name);
    x += fontMetrics().horizontalAdvance(name) + 14;
  }
}

void PlotView::paint_bars(QPainter& painter, const QRect& area) const {
  QList<std::pair<QString, QColor>> legend;
  std::vector<double> totals;
  for (const Bar& bar : plot_.bars) {
    totals.push_back(0);
    for (const auto& [name, ms] : bar.parts) {
      totals.back() += ms;
      if (std::ranges::count(legend, to_qt(name), &std::pair<QString, QColor>::first) == 0)
        legend.emplace_back(to_qt(name), part_color(name, static_cast<int>(legend.size())));
    }
  }
  paint_legend(painter, legend);
  const int line = fontMetrics().height();
  const double pitch =
      std::min<double>(line + 34, static_cast<double>(area.height()) / static_cast<double>(totals.size()));
  const double per_ms = (area.width() - 70) / std::max(1e-9, std::ranges::max(totals));
  for (std::size_t i = 0; i < totals.size(); ++i) {
    QRectF box(area.left(), area.top() + static_cast<double>(i) * pitch + line + 1, 0,
               std::max(4.0, pitch - line - 8));
    painter.setPen(theme().text);
    painter.drawText(QRectF(area.left(), box.top() - line - 1, area.width(), line),
                     to_qt(plot_.bars[i].name));
    for (const auto& [name, ms] : plot_.bars[i].parts) {
      box = {box.right(), box.top(), ms * per_ms, box.height()};
      painter.fillRect(box,
                       std::ranges::find(legend, to_qt(name), &std::pair<QString, QColor>::first)->second);
    }
    painter.drawText(QRectF(box.right() + 6, box.center().y() - line / 2.0, 70, line),
                     duration_text(totals[i]));
  }
}

void PlotView::paint_curves(QPainter& painter, const QRect& area) {
  Axis across{plot_.is_logarithmic};
  Axis up{plot_.is_logarithmic};
  for (const Curve& curve : plot_.curves) {
    for (const auto [x, y] : curve.points) {
      across.take(x);
      up.take(y);
    }
  }
  const std::vector<double> ticks = up.round_off();
  const auto place = [&](PlotPoint at) {
    return QPointF(area.left() + across.share_of(at.x) * area.width(),
                   area.bottom() - up.share_of(at.y) * area.height());
  };
  const int line = fontMetrics().height();
  painter.setPen(theme().muted);
  for (const double tick : ticks) {
    const double y = std::round(place({across.low, tick}).y());
    painter.fillRect(QRectF(area.left(), y, area.width(), 1), theme().border);
    painter.drawText(QRectF(0, y - line / 2.0, area.left() - 8, line), Qt::AlignRight, QString::number(tick));
  }
  double free_from = 0;
  for (const PlotPoint point : plot_.curves.front().points) {
    if (place(point).x() < free_from) continue;
    painter.drawText(QRectF(place(point).x() - 40, area.bottom() + 4, 80, line), Qt::AlignHCenter,
                     QString::number(point.x, 'g', 4));
    free_from = place(point).x() + 36;
  }

  QList<std::pair<QString, QColor>> legend{{to_qt(plot_.y_label + " against " + plot_.x_label), {}}};
  QList<PlotSeries> series;
  for (const Curve& curve : plot_.curves) {
    PlotSeries& drawn = series.emplace_back(to_color(label_color(static_cast<int>(series.size()))));
    for (const auto [x, y] : curve.points) drawn.points << QPointF(across.share_of(x), up.share_of(y));
    legend.emplace_back(to_qt(curve.name), drawn.color);
  }
  paint_legend(painter, legend);
  painter.drawPixmap(area.topLeft(),
                     lines_.draw(series, QRectF(0, 0, 1, 1), area.size(), devicePixelRatioF()));
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  for (qsizetype i = 0; i < series.size(); ++i) {
    painter.setBrush(series[i].color);
    for (const PlotPoint point : plot_.curves[i].points) painter.drawEllipse(place(point), 2.5, 2.5);
  }
  painter.setBrush(Qt::NoBrush);
  painter.setPen(QPen(theme().text, 1.3));
  for (const PlotMark& mark : plot_.marks) {
    painter.drawEllipse(place(mark.at), 5, 5);
    // Several would be written over each other, and the conclusions name them all.
    if (plot_.marks.size() == 1) painter.drawText(place(mark.at) + QPointF(8, -8), to_qt(mark.text));
  }
}

}  // namespace phaselens::ui
