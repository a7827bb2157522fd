#pragma once

#include <functional>
#include <span>

#include "core/profile/span.h"

namespace phaselens {

struct Interval {
  Nanoseconds start = 0;
  Nanoseconds end = 0;
};

// The time that at least one interval covers. Reorders them.
Nanoseconds union_length(std::span<Interval> intervals);

// What findings look for in the spans that a step owns.
struct Symptoms {
  int device_kernels = 0;
  int round_trips = 0;         // waits for the device, after which it is given more work
  Nanoseconds refilling = 0;   // the device's idle time after those, that running ahead could have hidden
  Nanoseconds short_gaps = 0;  // its idle time in pauses of under a millisecond
  Nanoseconds compiling = 0;
  Nanoseconds pageable = 0;
  Nanoseconds communicating = 0;  // in collective kernels, while no other kernel runs
  Nanoseconds launching = 0;      // from the first kernel's launch to the return of the last one's
  Nanoseconds host_work = 0;      // of the driving thread or the decoder's, whichever has more

  bool operator==(const Symptoms&) const = default;
};

// One stage's part of a step's wall shares.
struct StageShare {
  Label stage;
  PerPhase<Nanoseconds> wall = {};

  bool operator==(const StageShare&) const = default;
};

// The stage of the driving thread's time outside any span.
inline const Label kBetweenStages = "other";

// The span in which `auto` looked for a GPU and found none. That is no cost of the pipeline.
inline const Label kFruitlessSearch = "search for a GPU";

// Where one step's time went.
struct StepTiming {
  Step step;
  // Each instant of the step's window, given to one phase. Adds up to step.wall() exactly.
  PerPhase<Nanoseconds> wall;
  // The union of the spans that the step owns, wherever they lie.
  PerPhase<Nanoseconds> busy;
  // Host time in calls that launch kernels or copies.
  Nanoseconds launch = 0;

  // The three clocks: what each way of timing the step's kernels reads.
  Nanoseconds launch_only = 0;
  Nanoseconds synchronized = 0;
  Nanoseconds device_events = 0;

  std::int64_t upload_bytes = 0;
  std::int64_t download_bytes = 0;

  Symptoms symptoms;
  // The wall shares again, by the stage of the span that each instant went to. Only if asked for.
  std::vector<StageShare> by_stage;

  // Its wall time without deliberate waiting.
  Nanoseconds working() const { return step.wall() - wall[Phase::idle]; }
  bool operator==(const StepTiming&) const = default;
};

// Is told of each stretch of wall time that goes to a span on the driving thread.
using WallListener = std::function<void(const Step&, const Span&, Nanoseconds)>;

// `steps` are in time order, and the first has the index `first_step`. Spans may be in any order.
std::vector<StepTiming> attribute(std::span<const Span> spans, std::span<const Step> steps,
                                  int first_step = 0, const WallListener& listener = {},
                                  bool splits_by_stage = false);

}  // namespace phaselens
