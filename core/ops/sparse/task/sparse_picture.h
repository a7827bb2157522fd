#pragma once

#include "core/ops/sparse/compute/sparse_convolver.h"
#include "core/ops/sparse/task/sparse_params.h"
#include "core/run/frame_result.h"

namespace phaselens {

// The share of blocks that are not convolved, in percent.
Figure sparsity_figure(double active_blocks, const BlockGrid& grid);

// Draws the view that the settings ask for. Everything must have been read back.
FrameResult show_sparse(int frame, const SparseResult& result, const SparseJob& job,
                        const SparseParams& params);

}  // namespace phaselens
