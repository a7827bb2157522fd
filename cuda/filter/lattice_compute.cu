#include "cuda/filter/lattice.cuh"

// Vertices hold [group][vertex][4 channels], and the grid's rows are the groups unless a kernel says
// otherwise. Splatting adds 64-bit integers: their atomics are native everywhere, and the order cannot change
// the sum.

enum {
  kRunLength = 32,
  kRuns = kFilterThreads / kRunLength,
  // One spare word to a run keeps the threads that walk them on different banks.
  kPaddedRow = kRuns * (kRunLength + 1)
};

DEVICE_FN long first_of_group(int group, int pitch) { return (long)group * pitch; }

DEVICE_FN float scale_of(SplatScale scale, int channel, int channels) {
  return channel == channels ? scale.ones : scale.values;
}

KERNEL(kFilterThreads)
lattice_compute_zero(GLOBAL long2* RESTRICT sums, GLOBAL const LatticeCounts* RESTRICT counts, int stride) {
  if (stride == 0) return;
  const int pitch = counts->pitch;
  long2 zeros;
  zeros.x = zeros.y = 0;
  for (int i = first_item(); i < 2 * pitch; i += stride) sums[2 * first_of_group(BLOCK_Y, pitch) + i] = zeros;
}

// Neighbouring pixels mostly share their vertex of a rank. So a thread walks a run of pixels, for one rank
// and channel, and goes to global memory only where the vertex changes.
KERNEL(kFilterThreads)
lattice_compute_splat(GLOBAL const uchar* RESTRICT values, RasterLayout layout,
                      GLOBAL const int* RESTRICT vertices, GLOBAL const float* RESTRICT weights,
                      GLOBAL const LatticeCounts* RESTRICT counts, GLOBAL unsigned long* sums,
                      SplatScale scale, int corners) {
  SHARED int run_vertices[kMostCorners * kPaddedRow];
  SHARED float run_weights[kMostCorners * kPaddedRow];
  SHARED float run_values[4 * kPaddedRow];
  if (layout.width == 0 || counts->pitch == 0) return;
  const int pixel = min(first_item(), area_of(layout) - 1);
  const int place = THREAD + THREAD / kRunLength;
  for (int rank = 0; rank < corners; ++rank) {
    run_vertices[rank * kPaddedRow + place] = vertices[rank * area_of(layout) + pixel];
    run_weights[rank * kPaddedRow + place] =
        pixel == first_item() ? weights[rank * area_of(layout) + pixel] : 0.0f;
  }
  const Sum4 own = read_channels(values, layout, pixel % layout.width, pixel / layout.width, 4 * BLOCK_Y);
  const int ones = layout.channels - 4 * BLOCK_Y;
  run_values[place] = ones == 0 ? 1.0f : own.a;
  run_values[kPaddedRow + place] = ones == 1 ? 1.0f : own.b;
  run_values[2 * kPaddedRow + place] = ones == 2 ? 1.0f : own.c;
  run_values[3 * kPaddedRow + place] = ones == 3 ? 1.0f : own.d;
  BARRIER();

  const int channel = THREAD % 4;
  const int start = THREAD / 4 % kRuns * (kRunLength + 1);
  const int rank = THREAD / (4 * kRuns);
  if (rank < corners && channel <= ones) {
    const float factor = scale_of(scale, channel, ones);
    GLOBAL unsigned long* column = sums + 4 * first_of_group(BLOCK_Y, counts->pitch) + channel;
    float sum = 0.0f;
    for (int i = start; i < start + kRunLength; ++i) {
      const int vertex = run_vertices[rank * kPaddedRow + i];
      sum += run_weights[rank * kPaddedRow + i] * run_values[channel * kPaddedRow + i];
      if (i + 1 < start + kRunLength && run_vertices[rank * kPaddedRow + i + 1] == vertex) continue;
      fetch_add_long(column + 4 * (long)vertex, (unsigned long)(long)(sum * factor));
      sum = 0.0f;
    }
  }
  BARRIER();
}

// The first axis, which also turns the integers into floats. A thread makes one channel of a vertex.
KERNEL(kFilterThreads)
lattice_compute_blur_sums(GLOBAL const long* RESTRICT sums, GLOBAL float* RESTRICT blurred,
                          GLOBAL const int2* RESTRICT neighbours, GLOBAL const LatticeCounts* RESTRICT counts,
                          SplatScale scale, int channels, int axis, int stride) {
  if (stride == 0) return;
  const int pitch = counts->pitch;
  const long column = 4 * first_of_group(BLOCK_Y, pitch) + THREAD % 4;
  const float unit = 1.0f / scale_of(scale, 4 * BLOCK_Y + THREAD % 4, channels);
  for (long vertex = first_item() / 4; vertex < pitch; vertex += stride / 4) {
    const int2 pair = neighbours[(long)axis * pitch + vertex];
    const long beside = sums[column + 4 * (long)pair.x] + sums[column + 4 * (long)pair.y];
    blurred[column + 4 * vertex] = unit * ((float)sums[column + 4 * vertex] + 0.5f * (float)beside);
  }
}

DEVICE_FN float4 add_scaled(float4 sum, float factor, float4 more) {
  sum.x += factor * more.x;
  sum.y += factor * more.y;
  sum.z += factor * more.z;
  sum.w += factor * more.w;
  return sum;
}

KERNEL(kFilterThreads)
lattice_compute_blur(GLOBAL const float4* RESTRICT from, GLOBAL float4* RESTRICT to,
                     GLOBAL const int2* RESTRICT neighbours, GLOBAL const LatticeCounts* RESTRICT counts,
                     int axis, int stride) {
  if (stride == 0) return;
  const int pitch = counts->pitch;
  const long first = first_of_group(BLOCK_Y, pitch);
  for (int vertex = first_item(); vertex < pitch; vertex += stride) {
    const int2 pair = neighbours[(long)axis * pitch + vertex];
    to[first + vertex] =
        add_scaled(from[first + vertex], 0.5f, add_scaled(from[first + pair.x], 1.0f, from[first + pair.y]));
  }
}

// Writes one channel, and gives its energy.
DEVICE_FN float finish_channel(GLOBAL uchar* out, RasterLayout layout, LatticePass pass, int pixel,
                               int channel, float value, float sum, float weight) {
  write_channel(out, layout, pixel, channel, sliced_value(pass, value, sum, weight));
  return channel < layout.channels ? energy_term(pass, value, sum, weight) : 0.0f;
}

// Gives the pixel's energy.
DEVICE_FN float slice_pixel(GLOBAL const uchar* values, RasterLayout values_layout,
                            GLOBAL const int* vertices, GLOBAL const float* weights,
                            GLOBAL const float4* blurred, int pitch, GLOBAL uchar* out, RasterLayout layout,
                            LatticePass pass, int pixel) {
  int own_vertices[kMostCorners];
  float own_weights[kMostCorners];
  UNROLL for (int rank = 0; rank < kMostCorners; ++rank) {
    own_vertices[rank] = rank < pass.corners ? vertices[rank * area_of(layout) + pixel] : 0;
    own_weights[rank] =
        rank < pass.corners ? slice_gain(pass) * weights[rank * area_of(layout) + pixel] : 0.0f;
  }
  float weight = 0.0f;
  float energy = 0.0f;
  // The last group holds the weight, which all the others need.
  for (int first = layout.channels / 4 * 4; first >= 0; first -= 4) {
    float4 sum;
    sum.x = sum.y = sum.z = sum.w = 0.0f;
    UNROLL for (int rank = 0; rank < kMostCorners; ++rank) {
      sum =
          add_scaled(sum, own_weights[rank], blurred[first_of_group(first / 4, pitch) + own_vertices[rank]]);
    }
    const int ones = layout.channels - first;
    if (ones < 4) weight = ones < 2 ? (ones == 0 ? sum.x : sum.y) : (ones == 2 ? sum.z : sum.w);
    Sum4 own = {0.0f, 0.0f, 0.0f, 0.0f};
    if (needs_values(pass))
      own = read_channels(values, values_layout, pixel % layout.width, pixel / layout.width, first);
    energy += finish_channel(out, layout, pass, pixel, first, own.a, sum.x, weight);
    energy += finish_channel(out, layout, pass, pixel, first + 1, own.b, sum.y, weight);
    energy += finish_channel(out, layout, pass, pixel, first + 2, own.c, sum.z, weight);
    energy += finish_channel(out, layout, pass, pixel, first + 3, own.d, sum.w, weight);
  }
  return energy;
}

// A thread makes all the channels of a pixel, and each block adds up its energy.
KERNEL(kFilterThreads)
lattice_compute_slice(GLOBAL const uchar* RESTRICT values, RasterLayout values_layout,
                      GLOBAL const int* RESTRICT vertices, GLOBAL const float* RESTRICT weights,
                      GLOBAL const LatticeCounts* RESTRICT counts, GLOBAL const float4* RESTRICT blurred,
                      GLOBAL uchar* RESTRICT out, RasterLayout layout, GLOBAL float* RESTRICT energies,
                      LatticePass pass) {
  SHARED float scratch[BLOCK_SUM_FLOATS(kFilterThreads)];
  if (layout.width == 0 || counts->pitch == 0) return;
  Sum4 energy = {0.0f, 0.0f, 0.0f, 0.0f};
  if (first_item() < area_of(layout)) {
    energy.a = slice_pixel(values, values_layout, vertices, weights, blurred, counts->pitch, out, layout,
                           pass, first_item());
  }
  energy = block_sum(energy, scratch, kFilterThreads);
  if (THREAD == 0 && pass.with_energy) energies[BLOCK_X] = energy.a;
  BARRIER();
}
