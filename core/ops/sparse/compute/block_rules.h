#pragma once

#include "core/base/portable.h"

// What the CPU code and the kernels both need to know about masks and blocks.

PORTABLE_BEGIN

enum {
  // A mask holds whole numbers up to this, so that every device pools it to the same answer. Halves down to
  // 1/512 and decimals down to 0.001 are exact.
  kMaskOne = 64000,
  // In the mask's pixels. Its sum still fits 32 bits.
  kWidestBlock = 256,

  kBlockThreads = 256,
  kConvolveThreads = 128,
  // A thread convolves a strip of this many rows, for this many output channels.
  kStripRows = 4,
  kStripChannels = 16
};

// Blocks over one level of a mask, measured in the pixels of the full-size mask. Block (column, row) starts
// at (column, row) * stride - margin, and its number is row * columns + column.
typedef struct {
  int side;
  int stride;
  int margin;
  int columns;
  int rows;
  int is_averaged;
  // A block is active when its maximum, or its sum if averaged, is above this.
  unsigned int threshold;
} BlockGrid;

// How the reduction kernel shares out a grid, and where it keeps it.
typedef struct {
  BlockGrid grid;
  int lanes;   // threads for each block of the grid: a power of two
  int groups;  // of kBlockThreads
  int first_word;
  int list_start;
} GridWork;

// A tensor is a whole picture, [channel, y, x], or a stack of the active blocks, [slot, channel, y, x].
typedef struct {
  int channels;
  int is_stack;
  int margin;  // around each output block, that later layers still need
} BlockTensor;

// One kernel's way from a tensor to another. A dense pass has one block, of the picture's size.
typedef struct {
  int width;
  int height;
  int block_width;  // of an output block
  int block_height;
  int columns;
  BlockTensor from;
  BlockTensor to;
  int has_relu;
  int adds_input;
} BlockPass;

PORTABLE_END
