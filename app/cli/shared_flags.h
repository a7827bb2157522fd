#pragma once

#include <CLI/CLI.hpp>

#include "app/cli/pipeline_command.h"

// Flags that several commands take. What they are given must outlive the parsing.

namespace phaselens {

inline constexpr const char* kInputHelp =
    "A video, an image, a folder of images, a .npy batch or an rtsp:// address";

// A flag for each parameter but `leading`.
void add_settings(CLI::App& command, Settings& settings, const std::string& leading = {});
void add_device(CLI::App& command, std::string& device, const std::string& help);
void add_frames(CLI::App& command, std::string& frames);
void add_pipeline_flags(CLI::App& command, PipelineFlags& flags);
// The input, and the pipeline's flags.
void add_input(CLI::App& command, PipelineFlags& flags, const std::string& input_flag = "input");

// Throws CLI::ParseError for flags that do not go together, wherever in a chain they stood.
void check_pipeline_flags(const PipelineFlags& flags);

}  // namespace phaselens
