#pragma once

#include "core/profile/label.h"

namespace phaselens {

// Ranges on the calling thread, for Nsight. With no tool attached, or in a build without the CUDA toolkit's
// headers, they do nothing.
void push_nvtx_range(Label name);
void pop_nvtx_range();

}  // namespace phaselens
