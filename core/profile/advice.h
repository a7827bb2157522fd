#pragma once

#include "core/profile/summary.h"

namespace phaselens {

// Fills in each finding's fix: for our own runs, settings that they did not have; for the user's program, a
// change of code.
void advise(std::vector<Finding>& findings, const Summary& summary, const ProgramFacts& program);

// Sentences on the kernel that takes the most time, and its floor where that is known. Each follows a space.
std::string describe_costliest_kernel(const Summary& summary);

}  // namespace phaselens
