#pragma once

#include "core/profile/comparison.h"

namespace phaselens {

// "32 frames in 6.04 s; the first took 310 ms".
std::string describe_whole_run(const Summary& summary);
// "5.3 frames/s over 31 warm frames; median ...".
std::string describe_steady_state(const SteadyState& steady);

// The stages' results, the verdict and the main figures, for a terminal.
std::string text_report(const Summary& summary);

std::string describe_comparison(const Comparison& comparison);

// Its figures as a table, and its conclusions.
std::string describe_plot(const Plot& plot);

}  // namespace phaselens
