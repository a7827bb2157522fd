#pragma once

#include "ui/panels/frame_chart.h"

namespace phaselens::ui {

class RunDetails;

// The two charts of time per step, which zoom together, and the figures beside them.
class FramesPage : public QWidget, public ChartSource {
 public:
  FramesPage(RunLog& log, const RunDetails& details, Player& player);

  void split_by_stage(bool by_stage);
  // The wall shares then get the room of both charts.
  void show_percent(bool as_percent);
  // To the selected range, or without one to the whole run.
  void fit();

  // Of the selected range, or else of what is in view.
  void paint_chart(QPainter& painter, QSize size) override;

 private:
  std::optional<StepRange> selected_steps() const;
  void zoom_to(std::optional<StepRange> steps);
  void apply_options();

  const RunLog& log_;
  FrameChart* wall_shares_;
  FrameChart* busy_times_;
  StepChartOptions options_;
  int zoomed_run_ = 0;
};

}  // namespace phaselens::ui
