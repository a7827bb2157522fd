#include "ui/model/truth_scorer.h"

#include "core/ops/track/task/accuracy_report.h"

namespace phaselens::ui {

TruthScorer::TruthScorer(const PointSet& points, const Player& player, const RunEngine& engine, RunLog& log)
    : points_(points), player_(player), log_(log) {
  connect(&player, &Player::range_changed, this, &TruthScorer::score_range);
  connect(&engine, &RunEngine::finished, this, &TruthScorer::score_run);
  connect(&points, &PointSet::edited, this, &TruthScorer::score_run);
}

void TruthScorer::set_reference(Reference reference) {
  reference_ = std::move(reference);
  score_run();
  emit reference_changed();
}

void TruthScorer::score_run() {
  is_run_unscored_ = true;
  score_range();
}

// Looking at other frames changes the scores on show, but not the accuracy that a run was given.
void TruthScorer::score_range() {
  const int round = ++round_;
  if (!reference_.tracks || !player_.clip()) {
    emit scores_changed();
    return;
  }
  thread_.drop_waiting();
  thread_.add([this, round, points = points_.points(), reference = reference_,
               picture = player_.clip()->info().size,
               frames = player_.range()](const std::stop_token&) mutable {
    reference.score(points, picture, frames);
    post(this, [this, round, reference] {
      if (round != round_) return;
      reference_ = reference;
      if (std::exchange(is_run_unscored_, false) && reference.scores.metrics)
        log_.set_accuracy(report_accuracy(reference.scores));
      emit scores_changed();
    });
  });
}

}  // namespace phaselens::ui
