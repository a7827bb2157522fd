#include "cuda/filter/lattice.cuh"

// The hash table is two arrays by slot: keys, and the vertices' numbers, with 0 for a gap. `claimed` lists
// the slots in use, so that clearing costs what the last frame used, whatever the table's size.

// A table is at most half full while its keys fit, so a probe this long means that they do not.
enum { kLongestProbe = 256, kBeingNumbered = -1 };

// Masks, since an index into an argument would send it to local memory.
DEVICE_FN LatticeKey step_along(LatticePlan plan, int axis) {
  LatticeKey step = 0;
  UNROLL for (int i = 0; i < kMostCorners; ++i) step |= plan.steps[i] & (LatticeKey)(0L - (axis == i));
  return step;
}

DEVICE_FN int rank_of(Simplex simplex, LatticePlan plan, int corner) {
  return plan.dimensions == kMostDimensions ? (simplex.first_rank + corner) % kMostCorners
                                            : (simplex.first_rank + corner) % 4;
}

typedef struct {
  int slot;  // negative if the table is full
  int is_new;
} Claim;

// One compare-and-swap either takes a free slot or shows whose it is, so no thread waits for another.
DEVICE_FN Claim claim_slot(GLOBAL LatticeKey* table, int slots, LatticeKey key) {
  int slot = first_slot(key, slots);
  for (int probe = 0; probe < kLongestProbe; ++probe) {
    const LatticeKey held = compare_and_swap(table + slot, 0, key);
    const Claim claim = {slot, held == 0};
    if (held == 0 || held == key) return claim;
    slot = slot + 1 < slots ? slot + 1 : 0;
  }
  const Claim none = {-1, 0};
  return none;
}

DEVICE_FN int find_vertex(GLOBAL const LatticeKey* table, GLOBAL const int* numbers, int slots,
                          LatticeKey key) {
  int slot = first_slot(key, slots);
  for (int probe = 0; probe < kLongestProbe; ++probe) {
    const LatticeKey held = table[slot];
    if (held == key) return numbers[slot];
    if (held == 0) break;
    slot = slot + 1 < slots ? slot + 1 : 0;
  }
  return 0;
}

DEVICE_FN void mark_full(GLOBAL LatticeCounts* counts) { compare_and_swap_int(&counts->is_table_full, 0, 1); }

// While other blocks may be marking it. A late answer only costs work that is thrown away.
DEVICE_FN int is_marked_full(GLOBAL LatticeCounts* counts) {
  return fetch_add_int(&counts->is_table_full, 0);
}

DEVICE_FN int pitch_within(LatticeRoom room, GLOBAL const LatticeCounts* counts) {
  const int vertices = counts->corner_vertices + counts->bridges;
  return counts->is_table_full || vertices > room.vertices ? 0 : vertices + 1;
}

// Clears the first `count` slots of `claimed`; or, if the table is new, of the table itself.
KERNEL(kFilterThreads)
lattice_prepare_clear(GLOBAL LatticeKey* RESTRICT table, GLOBAL int* RESTRICT numbers,
                      GLOBAL const int* RESTRICT claimed, GLOBAL LatticeCounts* RESTRICT counts, int count,
                      int is_new) {
  if (first_item() >= count) return;
  const int slot = is_new ? first_item() : claimed[first_item()];
  table[slot] = 0;
  numbers[slot] = 0;
  if (first_item() == 0)
    counts->corner_vertices = counts->gaps = counts->bridges = counts->is_table_full = counts->pitch = 0;
}

// A block takes a tile. A corner that the pixel to the left or above has too is left to that one, which
// spares a photograph most of its atomics.
KERNEL(kFilterThreads)
lattice_prepare_insert(GLOBAL const uchar* RESTRICT guide, RasterLayout layout, GLOBAL LatticeKey* table,
                       GLOBAL int* RESTRICT numbers, GLOBAL int* RESTRICT claimed,
                       GLOBAL LatticeKey* RESTRICT keys, GLOBAL LatticeCounts* counts, LatticePlan plan,
                       LatticeRoom room) {
  SHARED LatticeKey by_rank[kMostCorners * kFilterThreads];
  SHARED int is_full;
  if (layout.width == 0) return;
  if (THREAD == 0) is_full = is_marked_full(counts);
  // Threads past the edge repeat it, and so insert nothing.
  const int x = min(tile_left() + column_in_tile(), layout.width - 1);
  const int y = min(tile_top() + row_in_tile(), layout.height - 1);
  Simplex simplex;
  find_simplex(plan, x, y, read_color(guide, layout, x, y), &simplex);
  LatticeKey key = simplex.first_key;
  UNROLL for (int corner = 0; corner < kMostCorners; ++corner) {
    if (corner <= plan.dimensions) by_rank[rank_of(simplex, plan, corner) * kFilterThreads + THREAD] = key;
    if (corner < kMostDimensions) key += step_along(plan, axis_of(simplex.fractions[corner]));
  }
  BARRIER();
  for (int rank = 0; rank <= plan.dimensions && !is_full; ++rank) {
    SHARED_PTR const LatticeKey* own = by_rank + rank * kFilterThreads + THREAD;
    if (column_in_tile() > 0 && own[-1] == *own) continue;
    if (row_in_tile() > 0 && own[-kFilterTileWidth] == *own) continue;
    const Claim claim = claim_slot(table, room.slots, *own);
    const int vertex = claim.is_new ? fetch_add_int(&counts->corner_vertices, 1) + 1 : 0;
    if (claim.slot < 0 || vertex > room.keys) {
      mark_full(counts);
      break;
    }
    if (!claim.is_new) continue;
    claimed[vertex - 1] = claim.slot;
    numbers[claim.slot] = vertex;
    keys[vertex] = *own;
  }
  BARRIER();
}

// The first vertex to reach a gap claims its slot, and one of those that come later makes it a vertex.
DEVICE_FN void reach_gap(GLOBAL LatticeKey* table, GLOBAL int* numbers, GLOBAL int* claimed,
                         GLOBAL LatticeKey* keys, GLOBAL LatticeCounts* counts, LatticeRoom room,
                         LatticeKey key) {
  const Claim claim = claim_slot(table, room.slots, key);
  if (claim.slot < 0) {
    mark_full(counts);
  } else if (claim.is_new) {
    const int place = counts->corner_vertices + fetch_add_int(&counts->gaps, 1);
    if (place < room.keys) claimed[place] = claim.slot;
    if (place >= room.keys) mark_full(counts);
  } else if (compare_and_swap_int(numbers + claim.slot, 0, kBeingNumbered) == 0) {
    const int vertex = counts->corner_vertices + fetch_add_int(&counts->bridges, 1) + 1;
    compare_and_swap_int(numbers + claim.slot, kBeingNumbered, vertex);
    // Bridges are among the gaps, so one of those marks the table if this does not fit.
    if (vertex <= room.keys) keys[vertex] = key;
  }
}

// The grid's rows are the ways out of a vertex.
KERNEL(kFilterThreads)
lattice_prepare_bridge(GLOBAL LatticeKey* table, GLOBAL int* numbers, GLOBAL int* RESTRICT claimed,
                       GLOBAL LatticeKey* keys, GLOBAL LatticeCounts* counts, LatticePlan plan,
                       LatticeRoom room) {
  SHARED int is_full;
  if (room.slots == 0 || counts->corner_vertices > plan.most_bridged ||
      BLOCK_X * kFilterThreads >= counts->corner_vertices)
    return;
  if (THREAD == 0) is_full = is_marked_full(counts);
  BARRIER();
  if (!is_full && first_item() < counts->corner_vertices) {
    reach_gap(table, numbers, claimed, keys, counts, room,
              key_beside(keys[first_item() + 1], step_along(plan, BLOCK_Y / 2), BLOCK_Y % 2));
  }
  BARRIER();
}

// Embedding a pixel again is cheaper than storing its keys and reading them back.
KERNEL(kFilterThreads)
lattice_prepare_locate(GLOBAL const uchar* RESTRICT guide, RasterLayout layout,
                       GLOBAL const LatticeKey* RESTRICT table, GLOBAL const int* RESTRICT numbers,
                       GLOBAL const LatticeCounts* RESTRICT counts, GLOBAL int* RESTRICT vertices,
                       GLOBAL float* RESTRICT weights, LatticePlan plan, LatticeRoom room) {
  const int pixel = first_item();
  if (pixel >= area_of(layout) || pitch_within(room, counts) == 0) return;
  const int x = pixel % layout.width;
  const int y = pixel / layout.width;
  Simplex simplex;
  find_simplex(plan, x, y, read_color(guide, layout, x, y), &simplex);
  LatticeKey key = simplex.first_key;
  int above = whole_fraction(plan.fraction_bits);
  UNROLL for (int corner = 0; corner < kMostCorners; ++corner) {
    const int below = corner < kMostDimensions ? simplex.fractions[corner] : 0;
    if (corner <= plan.dimensions) {
      const int at = rank_of(simplex, plan, corner) * area_of(layout) + pixel;
      vertices[at] = find_vertex(table, numbers, room.slots, key);
      weights[at] = weight_between(above, below, plan.fraction_bits);
    }
    key += step_along(plan, axis_of(below));
    above = below;
  }
}

// The grid's rows are the axes.
KERNEL(kFilterThreads)
lattice_prepare_link(GLOBAL const LatticeKey* RESTRICT table, GLOBAL const int* RESTRICT numbers,
                     GLOBAL const LatticeKey* RESTRICT keys, GLOBAL LatticeCounts* RESTRICT counts,
                     GLOBAL int2* RESTRICT neighbours, LatticePlan plan, LatticeRoom room, int stride) {
  if (stride == 0) return;
  const int pitch = pitch_within(room, counts);
  if (first_item() == 0 && BLOCK_Y == 0) counts->pitch = pitch;
  const LatticeKey step = step_along(plan, BLOCK_Y);
  for (int vertex = first_item(); vertex < pitch; vertex += stride) {
    int2 pair;
    pair.x = vertex == 0 ? 0 : find_vertex(table, numbers, room.slots, keys[vertex] - step);
    pair.y = vertex == 0 ? 0 : find_vertex(table, numbers, room.slots, keys[vertex] + step);
    neighbours[(long)BLOCK_Y * pitch + vertex] = pair;
  }
}
