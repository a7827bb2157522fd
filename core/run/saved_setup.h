#pragma once

#include "core/formats/recording/recording.h"
#include "core/run/setup.h"

namespace phaselens {

SavedStage save_stage(const Settings& settings, bool is_on, const Setup& setup);

// Reads no files: the paths stand as they were given, until remember_files has seen them.
SavedSetup save_setup(const std::string& input, const Setup& setup,
                      std::span<const Settings> stages_off = {});

// A recording's settings, and where its files are now.
struct Restored {
  // Empty if it cannot be found.
  std::string input;
  Setup setup;
  std::vector<Settings> stages_off;
  std::vector<std::string> warnings;
};

// With `input`, that file stands in for the recorded one.
Restored restore(const Recording& recording, const Registry& registry, const std::string& input = {});

// The program's version, the system, the processor and the memory.
std::string describe_machine();

}  // namespace phaselens
