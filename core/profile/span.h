#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/base/device_info.h"
#include "core/profile/card_clocks.h"
#include "core/profile/core_waits.h"
#include "core/profile/label.h"

namespace phaselens {

using Nanoseconds = std::int64_t;

// The steady clock.
Nanoseconds host_now();

constexpr double to_milliseconds(Nanoseconds time) { return static_cast<double>(time) / 1e6; }

// Recordings store the enums here by number, so they only ever grow at the end.

// The four main phases lead, in every legend and file.
enum class Phase : std::uint8_t { decode, transfer, kernel, sync, setup, host, idle };

inline constexpr std::array kPhases{Phase::decode, Phase::transfer, Phase::kernel, Phase::sync,
                                    Phase::setup,  Phase::host,     Phase::idle};
inline constexpr std::array kMainPhases{Phase::decode, Phase::transfer, Phase::kernel, Phase::sync};

std::string_view phase_name(Phase phase);

template <class Value>
struct PerPhase {
  std::array<Value, kPhases.size()> values{};

  Value& operator[](Phase phase) { return values[static_cast<std::size_t>(phase)]; }
  const Value& operator[](Phase phase) const { return values[static_cast<std::size_t>(phase)]; }
  bool operator==(const PerPhase&) const = default;
};

enum class LaneKind : std::uint8_t {
  driver,  // the thread that drives the pipeline
  worker,  // any other host thread
  device,  // a stream
};

enum class Clock : std::uint8_t { host, device_events };

// What a span stands for, where its phase does not tell.
enum class Action : std::uint8_t {
  other,
  launch_kernel,
  launch_copy,
  upload,
  download,
  compile,
  fill,         // a transfer that sets memory, and is no copy
  communicate,  // a collective kernel
  hold_nodes,   // a network's whole run, whose nodes have spans of their own
  user_range,   // a range that the user's program marked
};

inline constexpr Action kLastAction = Action::user_range;

// Who measured a profile.
enum class Origin : std::uint8_t {
  phaselens,
  pytorch,
  nsight_systems,
  onnx_runtime,
  xla,
  tensorflow,
  tensorrt,
  chrome_trace,
  recorded_program,
};

inline constexpr Origin kLastOrigin = Origin::recorded_program;

// The owner of a span in a trace that no step launched.
inline constexpr int kNoStep = -1;

struct Lane {
  Label name;
  LaneKind kind = LaneKind::driver;
};

// The part of a span that is the same each time some piece of code runs.
struct Activity {
  Phase phase = Phase::host;
  Label stage;
  Label name;
  Action action = Action::other;
  bool is_pageable = false;  // a copy with pageable host memory, or the call that it blocks
};

struct Span {
  Nanoseconds start = 0;
  Nanoseconds end = 0;
  std::int64_t bytes = 0;
  std::uint64_t correlation = 0;  // ties a launch to its device work; 0 for none
  Label lane;
  Label stage;  // in a trace, the operator or Python line that it ran under
  Label name;
  int step = 0;  // the owner, as an index into Profile::steps
  Phase phase = Phase::host;
  LaneKind lane_kind = LaneKind::driver;
  Action action = Action::other;
  Clock clock = Clock::host;
  bool is_pageable = false;

  Nanoseconds duration() const { return end - start; }
  // Whether tables of kernels count it.
  bool is_single_kernel() const { return phase == Phase::kernel && action != Action::hold_nodes; }
  bool operator==(const Span&) const = default;
};

Span make_span(const Lane& lane, const Activity& activity, int step, Nanoseconds start, Nanoseconds end);

// One frame processed once. Its window runs from the previous step's completion to its own.
struct Step {
  int run = 0;
  int number = 0;  // within the run
  int frame = 0;
  bool warmup = false;
  Nanoseconds start = 0;
  Nanoseconds end = 0;

  Nanoseconds wall() const { return end - start; }
  bool operator==(const Step&) const = default;
};

struct RunDescription;

// Everything measured on one device. All figures are computed from this.
struct Profile {
  DeviceInfo device;
  Nanoseconds timer_floor = 0;  // what device events report for a kernel that does nothing
  std::vector<Step> steps;
  std::vector<Span> spans;
  Origin origin = Origin::phaselens;
  // What the measurement cannot tell.
  std::vector<std::string> caveats = {};
  CardClocks clocks = {};
  CoreWaits core_waits = {};
  // Null for another profiler's trace.
  std::shared_ptr<const RunDescription> description = {};

  // All of it but the steps and spans before these counts.
  Profile after(std::size_t known_steps, std::size_t known_spans) const;
  // Takes in a later piece of the same recording.
  void append(const Profile& piece);
  // Leaves out work that was done ahead for steps that never completed.
  void drop_unowned_spans();
};

}  // namespace phaselens
