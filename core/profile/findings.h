#pragma once

#include "core/profile/summary.h"

namespace phaselens {

// The name under which a phase took the most wall time.
struct Culprit {
  Label name;
  Nanoseconds time = 0;
};

// All of it is computed from spans.
struct Evidence {
  const Summary& summary;
  std::span<const StepTiming> frames;
  std::span<const StepTiming> steps;
  PerPhase<Culprit> culprits;
  double fruitless_search_ms = 0;
  ProgramEvidence program;  // empty for our own runs
};

// What holds the run back, in the order of ranking.h. The first is the verdict.
std::vector<Finding> find_causes(const Evidence& evidence);

}  // namespace phaselens
