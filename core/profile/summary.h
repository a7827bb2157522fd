#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "core/profile/attribution.h"
#include "core/profile/program_evidence.h"
#include "core/profile/run_description.h"
#include "core/profile/statistics.h"

namespace phaselens {

// One stage's part of the wall shares of a warm frame.
struct StageCost {
  Label stage;
  PerPhase<double> phases_ms = {};

  double total_ms() const;
  double working_ms() const { return total_ms() - phases_ms[Phase::idle]; }
};

// Warm frames only. Phase figures are means per whole frame, over all the passes that visit it.
struct SteadyState {
  int frames = 0;
  int steps = 0;
  double fps = 0;
  Distribution frame_ms;
  PerPhase<double> phases_ms;
  PerPhase<double> busy_ms;
  double launch_ms = 0;
  // In the order that they first appear. They add up to the frame. None for another profiler's trace.
  std::vector<StageCost> stages;

  // Pacing is no cost, so every share is of the time spent working.
  double working_ms() const { return frame_ms.mean - phases_ms[Phase::idle]; }
  double percent_of_work(double ms) const { return working_ms() > 0 ? 100 * ms / working_ms() : 0; }
};

// Means per warm frame. Launches and device events are 0 on `cpu`, which has neither.
struct Clocks {
  double launch_only_ms = 0;
  double synchronized_ms = 0;
  double device_events_ms = 0;
};

struct DeviceTotals {
  std::int64_t kernel_count = 0;
  double kernel_ms = 0;
  std::int64_t copy_count = 0;
  double copy_ms = 0;
  double device_busy_ms = 0;
};

struct KernelTotal {
  Label name;
  Label stage = {};
  std::int64_t count = 0;
  double total_ms = 0;
  double bytes = 0;  // that it must read and write, in all calls; 0 if it does not say
  // So close to what an empty kernel reads that the figure is an upper bound.
  bool near_timer_floor = false;

  double mean_ms() const { return total_ms / static_cast<double>(count); }
};

struct Finding {
  std::string id;
  std::string message;
  std::string fix;
  double at_stake_ms = 0;
  // Its spans are those of this phase, and they show best in this step.
  Phase phase = Phase::kernel;
  int step = 0;
  // On the verdict, the id of a cause that another run might put first.
  std::string too_close_to = {};
  // The least that a frame could take with this cause cured, and that in words. It is never a measurement.
  double best_case_ms = 0;
  std::string prediction = {};
};

struct Summary {
  DeviceInfo device;
  double timer_floor_ms = 0;
  int frames = 0;
  int steps = 0;
  double wall_ms = 0;
  double first_frame_ms = 0;
  PerPhase<double> phases_ms;
  SteadyState steady;
  Clocks clocks;
  DeviceTotals totals;
  std::vector<KernelTotal> kernels;  // the costliest first
  std::vector<HostRow> host;         // of the user's program; none for our own runs
  std::vector<Finding> findings;     // the first is the verdict
  Origin origin = Origin::phaselens;
  std::vector<std::string> caveats;
  CardClocks card_clocks;
  // The share of the run in which its threads were ready but had no core. Nothing where that was not seen.
  std::optional<double> contention;
  std::shared_ptr<const RunDescription> description;
};

// Turns a profile into figures, piece by piece while it is recorded or all at once.
class Analysis {
 public:
  Analysis() = default;
  explicit Analysis(const Profile& whole) { add(whole, true); }

  // The newest steps are held back until the last piece: later work may still fall into their windows.
  void add(const Profile& piece, bool is_last);

  const std::vector<StepTiming>& timings() const { return timings_; }
  // In another profiler's trace, each step is a frame.
  std::vector<StepTiming> frames() const;
  Summary summary() const;

 private:
  void count(const Span& span);
  void settle(std::span<const Span> spans, std::span<const Step> steps, bool is_last);

  // The newest piece, without its steps and spans.
  Profile about_;
  std::vector<Step> open_steps_;
  std::vector<Span> open_spans_;
  std::vector<StepTiming> timings_;
  DeviceTotals totals_;
  std::unordered_map<Label, KernelTotal, LabelHash> kernels_;
  double fruitless_search_ms_ = 0;
  // Of the driving thread's time in warm steps of our own runs, by the span's name.
  PerPhase<std::unordered_map<Label, Nanoseconds, LabelHash>> culprits_;
  ProgramTally program_;
};

}  // namespace phaselens
