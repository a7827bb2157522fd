#pragma once

#include "core/profile/comparison.h"

namespace phaselens {

// The verdict and the main figures, for a terminal.
std::string text_report(const Summary& summary);

std::string describe_comparison(const Comparison& comparison);

// Its figures as a table, and its conclusions.
std::string describe_plot(const Plot& plot);

}  // namespace phaselens
