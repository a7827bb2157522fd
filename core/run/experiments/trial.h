#pragma once

#include "core/profile/comparison.h"
#include "core/run/experiments/benchmark_runner.h"
#include "core/run/experiments/fixes.h"

namespace phaselens {

struct Agreement {
  bool holds = true;
  std::string description;
};

Agreement check_agreement(const Outputs& before, const Outputs& after);

// When to stop repeating.
struct StoppingRule {
  double noise = 0.02;  // of the interval, on each side
  double seconds = 10;
};

struct Trial {
  Fix fix;
  // The phases and kernels are those of the pair in the middle; the change is from all pairs.
  Comparison comparison;
  Agreement agreement;
  int pairs = 0;
  int frames = 0;

  bool helps() const {
    return agreement.holds && comparison.change.is_measurable() && comparison.change.ratio < 1;
  }
  std::vector<std::string> conclusions() const;
  // Only if this was a measured run on the CPU, and it won.
  std::optional<Finding> cpu_faster(const Summary& run) const;
};

// Runs the setup and the fix in turn, on a part of the clip, until the noise is small or the time is up.
Trial try_fix(BenchmarkRunner& bench, const Clip& clip, const Setup& before, const Fix& fix,
              const Progress& progress, const StoppingRule& rule = {});

}  // namespace phaselens
