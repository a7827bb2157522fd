#pragma once

#include <QColor>
#include <QString>
#include <functional>

#include "core/profile/summary.h"

namespace phaselens::ui {

// One colour of a chart: a phase or a stage, and its time in any step.
struct ChartLayer {
  QString name;
  QColor color;
  std::function<Nanoseconds(const StepTiming&)> time_in;
};

std::vector<ChartLayer> wall_share_layers();
std::vector<ChartLayer> busy_time_layers();
// The stages' wall shares, and then all idle time. None if the steps are not split by stage.
std::vector<ChartLayer> stage_layers(std::span<const StepTiming> timings);

}  // namespace phaselens::ui
