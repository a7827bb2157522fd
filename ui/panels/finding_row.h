#pragma once

#include <QLabel>
#include <QPushButton>

#include "ui/model/experiment_controller.h"

namespace phaselens::ui {

// A finding with its links, or, folded, the start of it on one line.
class FindingRow : public QWidget {
  Q_OBJECT

 public:
  explicit FindingRow(bool is_verdict);

  void show_finding(const Finding& finding, std::span<const Fix* const> fixes);
  void set_folded(bool is_folded, int width);
  int height_when(bool is_folded, int width) const;

 signals:
  void unfolding_wanted();
  void fix_wanted(int index);
  void spans_wanted();

 private:
  QPushButton* line_;
  QWidget* body_ = new QWidget;
  QLabel* message_;
  QLabel* advice_;
  std::array<QPushButton*, 3> tries_{};
  QPushButton* spans_;
};

}  // namespace phaselens::ui
