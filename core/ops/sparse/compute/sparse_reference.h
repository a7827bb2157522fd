#pragma once

#include "core/ops/sparse/compute/sparse_convolver.h"

// The plain way to everything that a sparse job computes.

namespace phaselens {

std::vector<int> reference_blocks(MaskLevels mask, Size size, const BlockGrid& grid);

// The layers run everywhere, as [channel, y, x].
std::vector<double> reference_layers(std::span<const float> input, Size size, const LayerStack& stack);

}  // namespace phaselens
