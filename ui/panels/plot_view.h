#pragma once

#include <QWidget>

#include "core/profile/plot.h"

namespace phaselens::ui {

// Its bars or curves, with their title, legend and axes.
void paint_plot(QPainter& painter, QSize size, const Plot& plot);

// An experiment's plot.
class PlotView : public QWidget {
 public:
  PlotView();

  void set_plot(const Plot& plot);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  Plot plot_;
};

}  // namespace phaselens::ui
