#pragma once

#include <map>

#include "core/media/clip.h"
#include "core/run/setup.h"

namespace phaselens {

// What two ways of running are checked to agree on.
struct Outputs {
  std::vector<Track> tracks;
  std::vector<std::vector<float>> stages;  // of a few frames
};

// Runs setups for experiments, and keeps each device open between them. Failures throw Error or Cancelled.
class BenchmarkRunner {
 public:
  BenchmarkRunner(const DeviceCatalog& catalog, std::stop_token stop)
      : catalog_(catalog), stop_(std::move(stop)) {}

  // Opens the device if it is closed, which then shows in the profile. A clip of very few frames is gone
  // through several times, so that there are warm ones.
  Profile measure(const Clip& clip, const Setup& setup);
  void close(const std::string& device) { backends_.erase(device); }

  Outputs outputs(const Clip& clip, const Setup& setup);

 private:
  Profile run(const Clip& clip, const Setup& setup, int least_steps, std::vector<Track>* tracks);

  const DeviceCatalog& catalog_;
  std::stop_token stop_;
  std::map<std::string, std::unique_ptr<Backend>> backends_;
};

// The mean of a profile's warm frames, or of all if none is warm.
double mean_frame_ms(const Profile& profile);
double whole_run_ms(const Profile& profile);

}  // namespace phaselens
