#pragma once

#include "core/ops/filter/compute/filter_rules.h"

// The permutohedral lattice (Adams, Baek and Davis, 2010), as the CPU code and the kernels both see it.
//
// Points are written in the basis of d of the lattice's d + 1 blur axes; axis 0 is then the diagonal. There
// the vertices are the whole-number points, and a point's simplex starts at its floor and steps once along
// each axis, in falling order of the fractions. A vertex's key is linear in its coordinates, so every step
// adds a constant. All of it is integer arithmetic, and every device builds the same lattice.

PORTABLE_BEGIN

enum { kMostDimensions = 5, kMostCorners = kMostDimensions + 1 };

// Never 0, which marks a free slot.
typedef unsigned long LatticeKey;

typedef struct {
  LatticeKey steps[kMostCorners];  // along each axis
  float scales[kMostDimensions];   // of each feature, into fixed point
  int origins[kMostDimensions];    // keep every coordinate positive
  int fraction_bits;
  int dimensions;
  // A lattice with more corner vertices than this gets no bridges.
  int most_bridged;
} LatticePlan;

// What a device has allocated for a lattice.
typedef struct {
  int keys;   // that its hash table takes: of corner vertices, and of the gaps beside them
  int slots;  // of that table
  int vertices;
} LatticeRoom;

// What a device finds as it builds a lattice.
typedef struct {
  int corner_vertices;
  int gaps;
  int bridges;  // the gaps that became vertices
  // If this is not 0, keys were left out, and the counts above are too low.
  int is_table_full;
  // The vertices with vertex 0; or 0 if they did not fit, which makes the kernels that need them do nothing.
  int pitch;
} LatticeCounts;

typedef struct {
  LatticeKey first_key;
  // Counting the corners from here, modulo their number, gives a vertex the same rank in all its simplices.
  int first_rank;
  // Falling. Each is a fraction, above three bits that name its axis.
  int fractions[kMostDimensions];
} Simplex;

PORTABLE_FN void put_larger_first(int* first, int* second) {
  const int a = *first;
  const int b = *second;
  *first = a > b ? a : b;
  *second = a > b ? b : a;
}

// A grey picture's level is `color.r`. Oclgrind cannot run this with the simplex as its result.
PORTABLE_FN void find_simplex(LatticePlan plan, int x, int y, Color color, Simplex* simplex) {
  const float features[kMostDimensions] = {(float)x, (float)y, color.r, color.g, color.b};
  simplex->first_key = 0;
  int earlier = 0;
  int floors = 0;
  for (int i = 0; i < kMostDimensions; ++i) {
    const int scaled = (int)(features[i] * plan.scales[i]);
    const int position = (plan.origins[i] + earlier + (i + 2) * scaled) & -(int)(i < plan.dimensions);
    const int whole = position >> plan.fraction_bits;
    earlier += scaled;
    floors += whole;
    simplex->first_key += (unsigned)whole * plan.steps[i + 1];
    simplex->fractions[i] = (position - (whole << plan.fraction_bits)) << 3 | (6 - i);
  }
  simplex->first_rank = floors;
  int* order = simplex->fractions;
  put_larger_first(order + 0, order + 3);
  put_larger_first(order + 1, order + 4);
  put_larger_first(order + 0, order + 2);
  put_larger_first(order + 1, order + 3);
  put_larger_first(order + 0, order + 1);
  put_larger_first(order + 2, order + 4);
  put_larger_first(order + 1, order + 2);
  put_larger_first(order + 3, order + 4);
  put_larger_first(order + 2, order + 3);
}

// The axis that leads from the corner of this fraction to the next one.
PORTABLE_FN int axis_of(int fraction) { return 7 - (fraction & 7); }

// The barycentric weight of the corner between two fractions.
PORTABLE_FN float weight_between(int above, int below, int fraction_bits) {
  return (float)((above >> 3) - (below >> 3)) * (1.0f / (float)(1 << fraction_bits));
}

// What comes before the first fraction; 0 comes after the last.
PORTABLE_FN int whole_fraction(int fraction_bits) { return 8 << fraction_bits; }

PORTABLE_FN LatticeKey key_beside(LatticeKey key, LatticeKey step, int is_after) {
  return is_after ? key + step : key - step;
}

PORTABLE_FN LatticeKey key_hash(LatticeKey key) { return (key ^ key >> 29) * 0x9E3779B97F4A7C15UL; }

PORTABLE_FN int first_slot(LatticeKey key, int slots) {
  return (int)((key_hash(key) >> 32) * (unsigned)slots >> 32);
}

// What slicing gives for values Z: W*Z, W*Z / W*1, or Z / W*1.
enum { kSliceSums, kSliceMeans, kSliceShares };

// One splat, blur and slice.
typedef struct {
  int corners;
  int is_transposed;
  int output;
  int with_energy;
} LatticePass;

// A channel of ones follows the values, and gives W*1. Channels are worked four at a time.
PORTABLE_FN int channel_groups(int channels) { return channels / 4 + 1; }

PORTABLE_FN int blur_axis(LatticePass pass, int turn) {
  return pass.is_transposed ? pass.corners - 1 - turn : turn;
}

// The DenseCRF code's factor, which keeps the sums near the scale that loss weights were tuned with.
PORTABLE_FN float slice_gain(LatticePass pass) {
  return pass.corners == kMostCorners ? 32.0f / 33.0f : 8.0f / 9.0f;
}

PORTABLE_FN int needs_values(LatticePass pass) { return pass.with_energy || pass.output == kSliceShares; }

PORTABLE_FN float sliced_value(LatticePass pass, float value, float sum, float weight) {
  return pass.output == kSliceSums ? sum : (pass.output == kSliceMeans ? sum : value) / weight;
}

// One value's part of S'W(1-S), which is also (1-S)'W'S.
PORTABLE_FN float energy_term(LatticePass pass, float value, float sum, float weight) {
  return pass.is_transposed ? (1.0f - value) * sum : value * (weight - sum);
}

// What a device multiplies by, to splat in 64-bit integers.
typedef struct {
  float values;
  float ones;
} SplatScale;

PORTABLE_END
