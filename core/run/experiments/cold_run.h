#pragma once

#include "core/base/progress.h"
#include "core/profile/span.h"

namespace phaselens {

// Runs the phaselens program that lies beside this one, with empty compile caches, and gives what it
// recorded. CUDA is made to compile from PTX. Throws Error or Cancelled.
Profile run_cold(std::vector<std::string> arguments, const std::stop_token& stop);

}  // namespace phaselens
