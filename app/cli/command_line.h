#pragma once

#include "core/run/registry.h"

namespace phaselens {

// Runs one command, or a chain of them, and gives the exit status. Failures are printed, and not thrown.
int run_command_line(std::vector<std::string> arguments, const Registry& registry,
                     const DeviceCatalog& devices, const std::stop_token& stop);

}  // namespace phaselens
