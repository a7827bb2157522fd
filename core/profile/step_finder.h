#pragma once

#include "core/profile/attribution.h"

namespace phaselens {

// Gives a profile of the user's program its steps, and each span its owner. The caveats say what was guessed.
// `marks` are the steps as the program marked them, in order and apart. With none, they are found from its
// loop, or the whole is one step. The spans are in order of their starts, and there is a span or a mark.
void assign_steps(Profile& profile, std::span<const Interval> marks);

}  // namespace phaselens
