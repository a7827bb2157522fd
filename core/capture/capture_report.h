#pragma once

#include <optional>

#include "core/capture/program_recorder.h"
#include "core/profile/run_description.h"

namespace phaselens {

// The command, how it ended if it has, and what was and was not seen.
RunDescription describe_capture(const Capture& capture, const std::optional<ProgramEnd>& end);

// From the description of a recorded program.
std::optional<double> whole_run_ms_of(const Profile& profile);

// What is missing from the figures.
std::vector<std::string> capture_caveats(const Capture& capture);

}  // namespace phaselens
