#pragma once

#include <span>

namespace phaselens {

// Whether the values are shares of a whole already.
bool are_probabilities(std::span<const float> values);

// Turns logits into those.
void apply_softmax(std::span<float> values);

}  // namespace phaselens
