#pragma once

#include <QScrollArea>

#include "ui/model/experiment_controller.h"

namespace phaselens::ui {

class FindingRow;

// The verdict on the run on show and the lesser findings. Those that do not fit are folded to a line each.
class FindingsPanel : public QScrollArea {
  Q_OBJECT

 public:
  FindingsPanel(const RunLog& log, ExperimentController& experiments);

 signals:
  void spans_wanted(const phaselens::Finding& finding);

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  void add_row();
  void refresh();
  void fold_to_fit();
  std::vector<const Fix*> fixes_for(const Finding& finding) const;

  const RunLog& log_;
  ExperimentController& experiments_;
  // They are reused, so that a link stays under the cursor while the figures change.
  std::vector<FindingRow*> rows_;
  std::vector<Finding> findings_;
  std::vector<Fix> fixes_;
  // The id of the finding that the user has unfolded, and the run that it was on.
  std::string chosen_;
  int chosen_run_ = 0;
};

}  // namespace phaselens::ui
