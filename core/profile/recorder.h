#pragma once

#include <mutex>

#include "core/profile/span.h"

namespace phaselens {

const Lane& driver_lane();

// Collects a profile. The first step's window opens on construction. Any thread may add and read;
// only the driving thread completes steps.
class Recorder {
 public:
  // Without spans, only steps are kept: the baseline for measuring what profiling costs.
  explicit Recorder(int warmup_steps = 1, bool keeps_spans = true);

  bool keeps_spans() const { return keeps_spans_; }
  // The index of the step that the driving thread is working for.
  int current_step() const { return completed_ + ahead_; }
  // With frames in flight, that is so many steps after the next one to be completed.
  void work_ahead(int steps) { ahead_ = steps; }

  void describe_device(const DeviceInfo& device, Nanoseconds timer_floor);
  void describe_clocks(const CardClocks& clocks);
  void describe_core_waits(const CoreWaits& waits);
  void describe_run(std::shared_ptr<const RunDescription> description);
  void add(const Span& span);
  void complete_step(int frame);
  void next_run();

  // What was recorded beyond the given counts, to follow a run from another thread.
  Profile news(std::size_t known_steps, std::size_t known_spans) const;

  // The steps completed, without work done ahead for later ones. It ends the recording.
  Profile finish();

 private:
  mutable std::mutex mutex_;
  Profile profile_;
  Step open_;
  int completed_ = 0;
  int ahead_ = 0;
  int warmup_steps_;
  bool keeps_spans_;
};

// Times its own lifetime on the host clock.
class ScopedSpan {
 public:
  // On the driving thread, for the step in progress.
  ScopedSpan(Recorder& recorder, const Activity& activity)
      : ScopedSpan(recorder, activity, driver_lane(), recorder.current_step()) {}
  ScopedSpan(Recorder& recorder, const Activity& activity, const Lane& lane, int step);
  ~ScopedSpan();
  ScopedSpan(const ScopedSpan&) = delete;
  ScopedSpan& operator=(const ScopedSpan&) = delete;

  void set_bytes(std::size_t bytes) { span_.bytes = static_cast<std::int64_t>(bytes); }
  void set_correlation(std::uint64_t id) { span_.correlation = id; }
  void rename(Label name) { span_.name = name; }
  Nanoseconds start() const { return span_.start; }

 private:
  Recorder& recorder_;
  Span span_;
};

}  // namespace phaselens
