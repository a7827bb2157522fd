#include "core/ops/preprocess/compute/preprocess_rules.h"
#include "core/ops/sparse/compute/block_rules.h"
#include "cuda/runtime/dialect.h"

// A list is a count followed by that many blocks' numbers. The host need not know the count: it launches
// threads for every block, and those beyond the count leave at once.

// Where one active block lies in a tensor: the picture's (x, y) of a channel is at
// origin + channel * plane + y * pitch + x.
typedef struct {
  int origin;
  int pitch;
  int plane;
} BlockPlace;

DEVICE_FN int block_left(BlockPass pass, int block) { return block % pass.columns * pass.block_width; }
DEVICE_FN int block_top(BlockPass pass, int block) { return block / pass.columns * pass.block_height; }

DEVICE_FN int is_in_picture(BlockPass pass, int x, int y) {
  return x >= 0 && x < pass.width && y >= 0 && y < pass.height;
}

DEVICE_FN BlockPlace place_in(BlockPass pass, BlockTensor tensor, int slot, int block) {
  const int pitch = tensor.is_stack ? pass.block_width + 2 * tensor.margin : pass.width;
  const int plane = pitch * (tensor.is_stack ? pass.block_height + 2 * tensor.margin : pass.height);
  const int corner =
      (block_top(pass, block) - tensor.margin) * pitch + block_left(pass, block) - tensor.margin;
  const BlockPlace place = {tensor.is_stack ? slot * tensor.channels * plane - corner : 0, pitch, plane};
  return place;
}

// A thread for each pixel, from packed RGB or from YUV planes.
KERNEL(kBlockThreads)
picture_to_tensor(GLOBAL const uchar* RESTRICT bytes, GLOBAL float* RESTRICT tensor, int width, int height,
                  int is_rgb, ColorRule rule, int shift_x, int shift_y) {
  const int area = width * height;
  const int pixel = BLOCK_X * kBlockThreads + THREAD;
  if (pixel >= area) return;
  const int chroma_width = (width + shift_x) >> shift_x;
  const int u = area + (pixel / width >> shift_y) * chroma_width + (pixel % width >> shift_x);
  const int v = u + chroma_width * ((height + shift_y) >> shift_y);
  Color color = {(float)bytes[is_rgb ? 3 * pixel : pixel], (float)bytes[is_rgb ? 3 * pixel + 1 : u],
                 (float)bytes[is_rgb ? 3 * pixel + 2 : v]};
  if (!is_rgb) color = yuv_to_color(rule, color.r, color.g, color.b);
  tensor[pixel] = color.r;
  tensor[pixel + area] = color.g;
  tensor[pixel + 2 * area] = color.b;
}

// A thread for each pixel of each active block, with its margin in the target; BLOCK_Y is the channel.
DEVICE_FN void copy_blocks(GLOBAL const float* from, GLOBAL float* to, GLOBAL const float* input,
                           GLOBAL const int* list, BlockPass pass) {
  if (pass.width == 0) return;
  const int side = pass.block_width + 2 * pass.to.margin;
  const int item = BLOCK_X * kBlockThreads + THREAD;
  const int slot = item / (side * side);
  if (slot >= list[0]) return;
  const int block = list[slot + 1];
  const int x = block_left(pass, block) - pass.to.margin + item % side;
  const int y = block_top(pass, block) - pass.to.margin + item / side % side;
  const BlockPlace source = place_in(pass, pass.from, slot, block);
  const BlockPlace target = place_in(pass, pass.to, slot, block);
  const int index = target.origin + y * target.pitch + x + BLOCK_Y * target.plane;
  if (is_in_picture(pass, x, y)) {
    const float value = from[source.origin + y * source.pitch + x + BLOCK_Y * source.plane];
    to[index] = pass.adds_input ? value + input[index] : value;
  } else if (pass.to.is_stack) {
    to[index] = 0.0f;
  }
}

KERNEL(kBlockThreads)
gather_blocks(GLOBAL const float* RESTRICT from, GLOBAL float* RESTRICT to,
              GLOBAL const float* RESTRICT input, GLOBAL const int* RESTRICT list, BlockPass pass) {
  copy_blocks(from, to, input, list, pass);
}

KERNEL(kBlockThreads)
scatter_blocks(GLOBAL const float* RESTRICT from, GLOBAL float* RESTRICT to,
               GLOBAL const float* RESTRICT input, GLOBAL const int* RESTRICT list, BlockPass pass) {
  copy_blocks(from, to, input, list, pass);
}

// A thread for each pixel. The output is kept from frame to frame, so after the first only blocks that have
// just become inactive need zeros.
KERNEL(kBlockThreads)
fill_inactive(GLOBAL const float* RESTRICT input, GLOBAL float* RESTRICT output,
              GLOBAL const unsigned int* RESTRICT active, GLOBAL const unsigned int* RESTRICT was_active,
              int is_first, BlockPass pass) {
  const int area = pass.width * pass.height;
  const int pixel = BLOCK_X * kBlockThreads + THREAD;
  if (pixel >= area) return;
  const int block =
      pixel / pass.width / pass.block_height * pass.columns + pixel % pass.width / pass.block_width;
  const unsigned int stale = is_first || pass.adds_input ? ~0u : was_active[block / 32];
  if (((stale & ~active[block / 32]) >> block % 32 & 1u) == 0) return;
  for (int index = pixel; index < pass.to.channels * area; index += area)
    output[index] = pass.adds_input ? input[index] : 0.0f;
}

enum {
  kStagedInputs = 16,  // the channels whose weights are in shared memory at a time
  kWeightVectors = kStripChannels / 4
};

// Adds one input channel to a strip's sums. `in` is the strip's first tap, and bit 3 * row + column of
// `readable` says whether a tap exists; the others are the zero padding.
DEVICE_FN void add_channel(float sums[kStripRows][kStripChannels], GLOBAL const float* in, int pitch,
                           int readable, SHARED_PTR const float4* weights, const int size) {
  UNROLL for (int dx = 0; dx < size; ++dx) {
    float column[kStripRows + 2];
    UNROLL for (int row = 0; row < kStripRows + size - 1; ++row) {
      column[row] = (readable >> (3 * row + dx) & 1) != 0 ? in[row * pitch + dx] : 0.0f;
    }
    UNROLL for (int dy = 0; dy < size; ++dy) {
      UNROLL for (int four = 0; four < kWeightVectors; ++four) {
        const float4 weight = weights[(dy * size + dx) * kWeightVectors + four];
        UNROLL for (int row = 0; row < kStripRows; ++row) {
          sums[row][4 * four] += weight.x * column[row + dy];
          sums[row][4 * four + 1] += weight.y * column[row + dy];
          sums[row][4 * four + 2] += weight.z * column[row + dy];
          sums[row][4 * four + 3] += weight.w * column[row + dy];
        }
      }
    }
  }
}

// `rows` of the strip exist. Each moves up to the first in turn, so that the sums can stay in registers
// without a copy of the code for each row.
DEVICE_FN void store_strip(float sums[kStripRows][kStripChannels], GLOBAL const float* bias, GLOBAL float* to,
                           GLOBAL const float* input, BlockPass pass, BlockPlace target, int x, int y,
                           int rows) {
  const int first_channel = BLOCK_Y * kStripChannels;
  for (int row = 0; row < rows; ++row) {
    const int channels = is_in_picture(pass, x, y + row) ? pass.to.channels - first_channel : 0;
    const int first = target.origin + (y + row) * target.pitch + x + first_channel * target.plane;
    UNROLL for (int channel = 0; channel < kStripChannels; ++channel) {
      const float sum = sums[0][channel] + bias[channel];
      const float value = pass.has_relu && sum < 0.0f ? 0.0f : sum;
      if (channel < channels) {
        const int index = first + channel * target.plane;
        to[index] = pass.adds_input ? value + input[index] : value;
      }
      UNROLL for (int below = 1; below < kStripRows; ++below) {
        sums[below - 1][channel] = sums[below][channel];
      }
    }
  }
}

// A thread keeps a strip of kStripRows pixels by kStripChannels channels in registers; BLOCK_Y picks the
// channels. Threads run along rows and on into the next block, so no block size leaves any idle. Reading from
// the picture is the gather, and writing to it the scatter, which is all that the fused form is.
DEVICE_FN void convolve_strips(GLOBAL const float* from, GLOBAL float* to, GLOBAL const float* input,
                               GLOBAL const int* list, GLOBAL const float4* packed, BlockPass pass,
                               SHARED_PTR float4* staged, const int size) {
  const int columns = pass.block_width + 2 * pass.to.margin;
  const int rows = pass.block_height + 2 * pass.to.margin;
  const int strips = columns * ((rows + kStripRows - 1) / kStripRows);
  const int items = strips == 0 ? 0 : list[0] * strips;
  if (BLOCK_X * kConvolveThreads >= items) return;
  const int is_spare = BLOCK_X * kConvolveThreads + THREAD >= items;
  const int item = is_spare ? 0 : BLOCK_X * kConvolveThreads + THREAD;
  const int slot = item / strips;
  const int block = list[slot + 1];
  const int first_row = item % strips / columns * kStripRows;
  const int own_rows = is_spare ? 0 : clamp_int(rows - first_row, 0, kStripRows);
  const int x = block_left(pass, block) - pass.to.margin + item % columns;
  const int y = block_top(pass, block) - pass.to.margin + first_row;

  int readable = 0;
  UNROLL for (int tap = 0; tap < 3 * (kStripRows + size - 1); ++tap) {
    const int row = tap / 3;
    readable |= (row < own_rows + size - 1 && is_in_picture(pass, x - size / 2 + tap % 3, y - size / 2 + row))
                << tap;
  }
  const BlockPlace source = place_in(pass, pass.from, slot, block);
  const int first_tap = source.origin + (y - size / 2) * source.pitch + x - size / 2;
  const int per_input = size * size * kWeightVectors;
  GLOBAL const float4* bias = packed + BLOCK_Y * (pass.from.channels * per_input + kWeightVectors);

  float sums[kStripRows][kStripChannels];
  UNROLL for (int i = 0; i < kStripRows * kStripChannels; ++i) {
    sums[i / kStripChannels][i % kStripChannels] = 0.0f;
  }
  // It always runs once, so that no path goes round the barriers.
  int first = 0;
  do {
    const int count = clamp_int(pass.from.channels - first, 0, kStagedInputs);
    for (int i = THREAD; i < count * per_input; i += kConvolveThreads)
      staged[i] = bias[kWeightVectors + first * per_input + i];
    BARRIER();
    for (int i = 0; i < (is_spare ? 0 : count); ++i) {
      add_channel(sums, from + (first_tap + (first + i) * source.plane), source.pitch, readable,
                  staged + i * per_input, size);
    }
    BARRIER();
    first += kStagedInputs;
  } while (first < pass.from.channels);
  store_strip(sums, (GLOBAL const float*)bias, to, input, pass, place_in(pass, pass.to, slot, block), x, y,
              own_rows);
  BARRIER();
}

KERNEL(kConvolveThreads)
convolve_3x3(GLOBAL const float* RESTRICT from, GLOBAL float* RESTRICT to, GLOBAL const float* RESTRICT input,
             GLOBAL const int* RESTRICT list, GLOBAL const float4* RESTRICT packed, BlockPass pass) {
  SHARED float4 staged[kStagedInputs * 9 * kWeightVectors];
  convolve_strips(from, to, input, list, packed, pass, staged, 3);
}

KERNEL(kConvolveThreads)
convolve_1x1(GLOBAL const float* RESTRICT from, GLOBAL float* RESTRICT to, GLOBAL const float* RESTRICT input,
             GLOBAL const int* RESTRICT list, GLOBAL const float4* RESTRICT packed, BlockPass pass) {
  SHARED float4 staged[kStagedInputs * kWeightVectors];
  convolve_strips(from, to, input, list, packed, pass, staged, 1);
}
