#pragma once

#include <QGridLayout>
#include <QLabel>

#include "core/profile/summary.h"
#include "core/run/frame_result.h"

namespace phaselens::ui {

class RunDetails;
class RunLog;

// The steady-state figures and the three clocks, of the selected range or else the run. It is also the
// charts' legend.
class FiguresPanel : public QWidget {
 public:
  FiguresPanel(const RunLog& log, const RunDetails& details);

 protected:
  void changeEvent(QEvent* event) override;

 private:
  struct PhaseRow {
    QLabel* swatch = nullptr;
    QLabel* wall = nullptr;
    QLabel* percent = nullptr;
    QLabel* busy = nullptr;
  };

  QGridLayout* make_phase_table();
  QGridLayout* make_clock_table();
  void show_summary(const Summary& summary);
  QWidget* make_stage_table();
  void show_stage_figures(std::span<const Figure> figures);
  void paint_swatches();

  PerPhase<PhaseRow> phases_;
  QLabel* mean_heading_ = nullptr;
  QLabel* frame_heading_ = nullptr;
  std::array<QLabel*, 3> frame_times_{};
  std::array<QLabel*, 3> clocks_{};
  QWidget* stage_table_ = nullptr;
  std::array<std::pair<QLabel*, QLabel*>, 7> stage_rows_{};
};

}  // namespace phaselens::ui
