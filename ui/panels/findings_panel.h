#pragma once

#include <QLabel>
#include <QPushButton>
#include <QScrollArea>

#include "ui/model/experiment_controller.h"

namespace phaselens::ui {

// The verdict on the run on show and the lesser findings, each with its fixes to try.
class FindingsPanel : public QScrollArea {
  Q_OBJECT

 public:
  FindingsPanel(const RunLog& log, ExperimentController& experiments);

 signals:
  void spans_wanted(const phaselens::Finding& finding);

 private:
  // Rows are reused, so that a link stays under the cursor while the figures change.
  struct Row {
    QWidget* widget = nullptr;
    QLabel* message = nullptr;
    QLabel* fix = nullptr;
    std::array<QPushButton*, 3> tries{};
    QPushButton* spans = nullptr;
  };

  void add_row();
  void refresh();
  void fill(const Row& row, const Finding& finding);
  std::vector<const Fix*> fixes_for(const Finding& finding) const;

  const RunLog& log_;
  ExperimentController& experiments_;
  std::vector<Row> rows_;
  std::vector<Finding> findings_;
  std::vector<Fix> fixes_;
};

}  // namespace phaselens::ui
