#pragma once

#include "core/profile/stage_report.h"

namespace phaselens {

// A change of setting that a run did not have, and that may cure a finding.
struct Remedy {
  std::string finding;  // empty if it helps whatever the trouble is
  std::string stage;    // empty for the whole pipeline
  std::string title;    // "Decode ahead"
};

struct StageSettings {
  std::string stage;
  std::map<std::string, std::string> values = {};
};

// What a run of ours was asked to do, and what came of it besides its timings.
struct RunDescription {
  std::string input;
  int points = 0;
  // The stages that ran, and then the pipeline.
  std::vector<StageSettings> settings = {};
  std::vector<Remedy> remedies = {};

  // These come when the run has finished.
  std::vector<StageReport> reports = {};
  double memory_bytes_per_second = 0;  // a GPU's, as measured; 0 where it is not known
};

}  // namespace phaselens
