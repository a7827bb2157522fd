#pragma once

#include "core/ops/filter/compute/lattice_rules.h"
#include "cuda/filter/raster.cuh"
#include "cuda/runtime/atomics.h"

// A lattice on the device:
//   counts      a LatticeCounts. Vertices are numbered from 1; 0 is a missing one
//   vertices    [rank][pixel]
//   weights     [rank][pixel]
//   neighbours  [axis][vertex], before and after
// The host launches before it knows the counts, so kernels over the vertices stride through them with a fixed
// grid, and every kernel is safe when they overflow their room.

DEVICE_FN int first_item() { return BLOCK_X * kFilterThreads + THREAD; }
