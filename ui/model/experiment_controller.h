#pragma once

#include "core/run/experiments/cases.h"
#include "core/run/experiments/fixes.h"
#include "core/run/experiments/sweep.h"
#include "ui/model/result_pair.h"
#include "ui/model/run_differences.h"

namespace phaselens::ui {

// What the last experiment showed.
struct Outcome {
  Plot plot;
  std::optional<Comparison> comparison = {};
  // A fix that helped, to be applied.
  std::optional<Setup> cure = {};
  // Of two runs: the settings in which they differ, and the stages' results.
  std::vector<ComparedRow> settings = {};
  std::vector<ComparedRow> results = {};
};

// Runs experiments in the background, with playback and runs stopped so that they do not disturb them.
class ExperimentController : public QObject {
  Q_OBJECT

 public:
  explicit ExperimentController(Workspace& workspace);

  const Outcome& outcome() const { return outcome_; }
  // The pictures of the two runs that were compared last.
  ResultPair& pair() { return pair_; }

  // For the run on show; none if it came from a file.
  std::vector<Fix> fixes() const;
  void try_fix(const Fix& fix);
  void compare(int before, int after);
  // The run on show against the main run of a recording or trace.
  void compare_with_file(const QString& path);
  std::vector<SweepAxis> sweep_axes() const;
  void sweep(const SweepAxis& axis);
  void run_study(const Operator& kind, const Study& study);
  // Its runs take the place of what is open.
  void run_case(const Case& which);

 signals:
  void outcome_changed();

 private:
  void start(const QString& title, std::function<Tasks::Continuation(const Progress&)> experiment);
  Tasks::Continuation showing(Outcome outcome);

  Workspace& workspace_;
  Outcome outcome_;
  TrackArchive archive_{workspace_};
  ResultPair pair_{workspace_};
};

}  // namespace phaselens::ui
