#include "ui/charts/series_plot.h"

#include <QAreaSeries>
#include <QChart>
#include <QGraphicsLayout>
#include <QGraphicsScene>
#include <QLineSeries>
#include <QValueAxis>

namespace phaselens::ui {

class SeriesPlot::Chart {
 public:
  explicit Chart(Kind kind) : kind_(kind) {
    scene_.addItem(chart_);
    chart_->legend()->hide();
    chart_->setBackgroundVisible(false);
    chart_->addAxis(x_axis_, Qt::AlignBottom);
    chart_->addAxis(y_axis_, Qt::AlignLeft);
    x_axis_->setVisible(false);
    y_axis_->setVisible(false);
  }

  void paint(QPainter& painter, const QRect& target, const QList<PlotSeries>& series, const QRectF& range) {
    const QSize size = target.size();
    // The chart keeps margins of its own, so it is made larger and only its plot area is shown.
    constexpr int kMargin = 40;
    const QRectF area(QPointF(kMargin, kMargin), size);
    chart_->resize(size.grownBy({kMargin, kMargin, kMargin, kMargin}));
    chart_->setPlotArea(area);
    chart_->layout()->activate();
    x_axis_->setRange(range.left(), range.right());
    y_axis_->setRange(range.top(), range.bottom());
    while (lines_.size() < series.size()) add_series();
    for (qsizetype i = 0; i < lines_.size(); ++i) fill(i, series.value(i));

    painter.save();
    painter.setRenderHint(QPainter::Antialiasing, kind_ == Kind::lines);
    scene_.render(&painter, target, area, Qt::IgnoreAspectRatio);
    painter.restore();
  }

 private:
  void add_series() {
    auto* line = new QLineSeries(chart_);
    QAbstractSeries* shown = line;
    if (kind_ == Kind::stacked_areas) {
      shown = areas_.emplace_back(new QAreaSeries(line, lines_.empty() ? nullptr : lines_.back()));
    }
    lines_.push_back(line);
    chart_->addSeries(shown);
    shown->attachAxis(x_axis_);
    shown->attachAxis(y_axis_);
  }

  void fill(qsizetype index, const PlotSeries& series) {
    lines_[index]->replace(series.points);
    // An area with no top would fill the whole plot.
    if (kind_ == Kind::stacked_areas) areas_[index]->setVisible(!series.points.empty());
    if (kind_ == Kind::lines) {
      lines_[index]->setPen(QPen(series.color, series.width, Qt::SolidLine, Qt::FlatCap, Qt::BevelJoin));
    } else {
      areas_[index]->setPen(Qt::NoPen);
      areas_[index]->setBrush(series.color);
    }
  }

  Kind kind_;
  QGraphicsScene scene_;
  // The scene owns the chart, and the chart the rest.
  QChart* chart_ = new QChart;
  QValueAxis* x_axis_ = new QValueAxis;
  QValueAxis* y_axis_ = new QValueAxis;
  QList<QLineSeries*> lines_;
  QList<QAreaSeries*> areas_;
};

SeriesPlot::SeriesPlot(Kind kind) : chart_(std::make_unique<Chart>(kind)) {}
SeriesPlot::~SeriesPlot() = default;

void SeriesPlot::paint(QPainter& painter, const QRect& area, const QList<PlotSeries>& series,
                       const QRectF& range) {
  if (!area.isEmpty()) chart_->paint(painter, area, series, range);
}

}  // namespace phaselens::ui
