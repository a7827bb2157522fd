#pragma once

#include "core/ops/filter/compute/lattice_rules.h"
#include "cuda/filter/raster.cuh"
#include "cuda/runtime/atomics.h"

// A lattice on the device:
//   counts      of its corner vertices, and of its bridges. Vertices are numbered from 1; 0 is a missing one
//   vertices    [rank][pixel]
//   weights     [rank][pixel]
//   neighbours  [axis][vertex], before and after
// The host never waits for the counts, so kernels over the vertices stride through them with a fixed grid.

DEVICE_FN int first_item() { return BLOCK_X * kFilterThreads + THREAD; }

// With vertex 0.
DEVICE_FN int vertex_pitch(GLOBAL const int* counts) { return counts[0] + counts[1] + 1; }
