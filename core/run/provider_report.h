#pragma once

#include "core/inference/network.h"
#include "core/run/operator.h"

namespace phaselens {

// Which provider ran each network, what fell back to the CPU, and any doubts about the notes.
StageReport report_providers(std::span<Network* const> networks);

}  // namespace phaselens
