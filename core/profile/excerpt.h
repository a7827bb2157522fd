#pragma once

#include "core/profile/summary.h"

namespace phaselens {

// Indices into a profile's steps.
struct StepRange {
  int first = 0;
  int end = 0;

  int count() const { return end - first; }
  bool operator==(const StepRange&) const = default;
};

// Those that the times cover any part of.
StepRange steps_touched(std::span<const Step> steps, Interval times);

// "frames 10 to 20".
std::string describe_steps(const Profile& profile, StepRange steps);

// The steps of a run that a range touches, as a run of their own.
struct Excerpt {
  // With the spans that those steps own, and those of no step that lie among them.
  Profile profile;
  // As they are in the whole run, where other steps' work may overlap them.
  std::vector<StepTiming> timings;
  Summary summary;
};

Excerpt take_excerpt(const Profile& whole, Interval times);

// Of exactly a range, with the spans at its ends cut short.
struct RangeStatistics {
  PerPhase<Nanoseconds> wall;  // adds up to its length
  std::int64_t spans = 0;
  std::int64_t kernels = 0;
  std::int64_t copies = 0;
  Nanoseconds device_busy = 0;
};

RangeStatistics measure_range(const Profile& profile, Interval times);

}  // namespace phaselens
