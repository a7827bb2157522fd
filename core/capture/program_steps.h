#pragma once

#include <optional>

#include "core/capture/capture.h"
#include "core/profile/attribution.h"

namespace phaselens {

struct StepRule {
  enum class By : std::uint8_t { whatever_fits, decode, period, range };

  By by = By::whatever_fits;
  std::string range = {};

  // Takes auto, decode, period or range:NAME.
  static std::optional<StepRule> parse(std::string_view text);
};

struct ProgramSteps {
  // In order and apart. With none, the steps are left to be found as in any trace.
  std::vector<Interval> marks = {};
  // One of the ranges that they were made of, if they were.
  const CapturedEvent* range = nullptr;
  // For decoded frames, the number of each mark's.
  std::vector<int> frames = {};
  std::string note = {};
};

// Goes by a repeated range, then a DataLoader, then decoded frames. The events are in order of their starts.
ProgramSteps find_program_steps(std::span<const CapturedEvent> events, const StepRule& rule);

// The frames of the program's main video, in order.
std::vector<const CapturedEvent*> main_video_frames(std::span<const CapturedEvent> events);

}  // namespace phaselens
