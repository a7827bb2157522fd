#pragma once

#include "core/base/image.h"
#include "core/inference/tensor.h"

namespace phaselens {

// The grid of patches that a vision transformer's tokens stand for, after a few that lead them, such as the
// class token and registers. A patch side of 0 is worked out. Nothing if the count suits no grid.
std::optional<Size> find_patch_grid(std::int64_t tokens, Size input, int patch);

// The first item of [N, tokens, C] as [1, rows, columns, C].
Tensor patches_of(const Tensor& tokens, Size grid);

}  // namespace phaselens
