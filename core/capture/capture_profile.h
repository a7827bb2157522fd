#pragma once

#include "core/capture/program_recorder.h"
#include "core/capture/program_steps.h"

namespace phaselens {

inline constexpr const char* kProgramRunTitle = "program";

// While a program runs, only so many of its newest events are shown, this often at most, so that showing them
// takes little from it.
inline constexpr std::size_t kLiveEvents = 20'000;
inline constexpr std::chrono::nanoseconds kLiveInterval = std::chrono::milliseconds(150);

struct ProgramProfile {
  Profile profile;
  // The video whose frames the steps are numbered by. Empty if there is none, or that cannot be told.
  std::string video;
};

// It has at least one step. `end` is nothing while the program runs.
ProgramProfile profile_capture(Capture capture, const StepRule& rule, const std::optional<ProgramEnd>& end);

}  // namespace phaselens
