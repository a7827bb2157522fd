#pragma once

#include "core/base/progress.h"
#include "core/run/runner.h"

namespace phaselens {

// What two ways of running are checked to agree on.
struct Outputs {
  std::vector<Track> tracks;
  std::vector<std::vector<float>> stages;  // of a few frames
};

// Runs setups for experiments. Failures throw Error or Cancelled.
class BenchmarkRunner {
 public:
  BenchmarkRunner(Runner& runner, std::stop_token stop) : runner_(runner), stop_(std::move(stop)) {}

  const Registry& registry() const { return runner_.registry(); }

  // Opens the device if it is closed, which then shows in the profile. A clip of very few frames is gone
  // through several times, so that there are warm ones.
  Profile measure(const Clip& clip, const Setup& setup);
  void close(const std::string& device) { runner_.close(device); }

  Outputs outputs(const Clip& clip, const Setup& setup);

 private:
  Runner& runner_;
  std::stop_token stop_;
};

// These leave out the time in which the run gave way to other work.
double working_ms(const Profile& profile, int first_step, int end_step);
// The mean of a profile's warm frames, or of all if none is warm.
double mean_frame_ms(const Profile& profile);
double whole_run_ms(const Profile& profile);

}  // namespace phaselens
