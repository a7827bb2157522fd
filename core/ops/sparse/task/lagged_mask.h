#pragma once

#include "core/media/clip.h"
#include "core/ops/sparse/task/mask_source.h"

namespace phaselens {

// Gives each frame the mask of the frame before, as a system does that cannot wait for its detector. The
// first frame has none before it, and is marked all over. The clip must outlive it.
std::unique_ptr<MaskSource> lagged_mask(std::unique_ptr<MaskSource> source, const Clip& clip,
                                        const Pooling& pooling);

}  // namespace phaselens
