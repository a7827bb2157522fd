#pragma once

#include "ui/model/player.h"
#include "ui/model/reference.h"
#include "ui/model/run_engine.h"

namespace phaselens::ui {

// Holds the truth, and scores the points against it in the background whenever they or the range change.
class TruthScorer : public QObject {
  Q_OBJECT

 public:
  TruthScorer(const PointSet& points, const Player& player, const RunEngine& engine, RunLog& log);

  const Reference& reference() const { return reference_; }
  void set_reference(Reference reference);

 signals:
  void reference_changed();
  void scores_changed();
  void failed(const QString& message);

 private:
  void score_run();
  void score_range();

  const PointSet& points_;
  const Player& player_;
  RunLog& log_;
  Reference reference_;
  bool is_run_unscored_ = false;
  int round_ = 0;
  JobThread thread_{failures_to(this, &TruthScorer::failed)};
};

}  // namespace phaselens::ui
