#include "core/ops/filter/compute/hash_builder.h"

#include <algorithm>
#include <bit>

#include "core/base/memory.h"

namespace phaselens {
namespace {

constexpr int kBandRows = 16;
constexpr int kGrain = 4096;
constexpr int kPrefetchDistance = 24;
// Its slots, key, neighbours and sums.
constexpr double kBytesPerVertex = 160;
constexpr int kRunCorners = ShortRows::kLength * portable::kMostCorners;

}  // namespace

inline HashBuilder::Claim HashBuilder::claim(LatticeKey key) const {
  for (std::size_t slot = home_of(key) - table_.data();; slot = (slot + 1) & (table_.size() - 1)) {
    const std::atomic_ref<LatticeKey> cell(table_[slot].key);
    LatticeKey held = cell.load(std::memory_order_relaxed);
    const bool is_new = held == 0 && cell.compare_exchange_strong(held, key, std::memory_order_relaxed);
    if (is_new || held == key) return {static_cast<int>(slot), is_new};
  }
}

inline int HashBuilder::find(LatticeKey key) const {
  std::size_t slot = home_of(key) - table_.data();
  while (table_[slot].key != key && table_[slot].key != 0) slot = (slot + 1) & (table_.size() - 1);
  return table_[slot].vertex;
}

// Until they are numbered, corners hold slots. Most have the same vertex as the pixel before, and skip the
// table.
bool HashBuilder::insert(const Raster& guide, Corner* corners) {
  const ScopedSpan span(recorder_, kLatticeInsert);
  pool_.for_ranges(static_cast<int>(table_.size()), 16 * kGrain,
                   [&](int begin, int end) { std::fill(&table_[begin], &table_[end], Slot{}); });
  const int stride = plan_.dimensions + 1;
  std::atomic<std::size_t> total = 0;
  pool_.for_ranges(static_cast<int>(bands_.size()), 1, [&](int index, int) {
    Band& band = bands_[index];
    int* const list = &claimed_slots_[band.first_corner];
    int* next = list;
    std::array<int, kRunCorners + 1> changed;
    embed_rows(plan_, guide, band.top, band.bottom, corners,
               [&](std::span<const LatticeKey> keys, Corner* run) {
                 if (2 * total > table_.size()) return false;
                 const auto count = static_cast<int>(keys.size());
                 int changes = 0;
                 for (int i = 0; i < count; ++i) {
                   changed[changes] = i;
                   changes += i < stride || keys[i] != keys[i - stride];
                 }
                 const int* const before = next;
                 for (int i = 0; i < changes; ++i) {
                   __builtin_prefetch(home_of(keys[changed[std::min(i + kPrefetchDistance, changes - 1)]]));
                   const Claim claimed = claim(keys[changed[i]]);
                   run[changed[i]].vertex = claimed.slot;
                   if (claimed.is_new) *next++ = claimed.slot;
                 }
                 for (int i = stride; i < count; ++i)
                   run[i].vertex = run[i - stride * (keys[i] == keys[i - stride])].vertex;
                 total += next - before;
                 return true;
               });
    band.claimed = static_cast<int>(next - list);
  });
  if (static_cast<double>(total) * kBytesPerVertex > usable_memory_bytes()) throw std::bad_alloc();
  return 2 * total <= table_.size();
}

void HashBuilder::number(int width, Lattice& lattice) {
  lattice.vertices = 0;
  for (Band& band : bands_) {
    band.first_vertex = lattice.vertices + 1;
    lattice.vertices += band.claimed;
  }
  pool_.for_ranges(static_cast<int>(bands_.size()), 1, [&](int index, int) {
    const Band band = bands_[index];
    for (int i = 0; i < band.claimed; ++i) {
      Slot& slot = table_[claimed_slots_[band.first_corner + i]];
      slot.vertex = band.first_vertex + i;
      keys_[band.first_vertex + i] = slot.key;
    }
  });
  pool_.for_ranges(bands_.back().bottom * width * lattice.corners_per_pixel, 4 * kGrain,
                   [&](int begin, int end) {
                     for (Corner& corner : std::span(&lattice.corners[begin], end - begin))
                       corner.vertex = table_[corner.vertex].vertex;
                   });
}

// A gap's slot is claimed by the first vertex beside it, and numbered by the second.
void HashBuilder::bridge(Lattice& lattice) {
  for (int vertex = 1, last = lattice.vertices; vertex <= last; ++vertex) {
    for (int way = 0; way < 2 * lattice.corners_per_pixel; ++way) {
      const auto beside = [&](int of) {
        return portable::key_beside(keys_[of], plan_.steps[way / 2], way % 2);
      };
      __builtin_prefetch(home_of(beside(std::min(vertex + 2, last))));
      const Claim claimed = claim(beside(vertex));
      if (claimed.is_new || table_[claimed.slot].vertex != 0) continue;
      table_[claimed.slot].vertex = ++lattice.vertices;
      keys_[lattice.vertices] = beside(vertex);
    }
  }
}

// One look-up finds a link, for both its ends.
void HashBuilder::link(const Lattice& lattice) {
  pool_.for_ranges(lattice.vertices + 1, 4 * kGrain, [&](int begin, int end) {
    for (int axis = 0; axis < lattice.corners_per_pixel; ++axis)
      std::fill(lattice.along(axis) + begin, lattice.along(axis) + end, Neighbours{});
  });
  pool_.for_ranges(lattice.vertices, kGrain, [&](int begin, int end) {
    for (int axis = 0; axis < lattice.corners_per_pixel; ++axis) {
      Neighbours* along = lattice.along(axis);
      const LatticeKey step = plan_.steps[axis];
      for (int vertex = begin + 1; vertex <= end; ++vertex) {
        __builtin_prefetch(home_of(keys_[std::min(vertex + kPrefetchDistance, end)] + step));
        const int after = find(keys_[vertex] + step);
        if (after == 0) continue;
        along[vertex].after = after;
        along[after].before = vertex;
      }
    }
  });
}

void HashBuilder::build(const PlannedLattice& planned, const Raster& guide, Lattice& lattice) {
  plan_ = planned.plan;
  const std::size_t row_corners = Size{guide.layout.width, planned.corners()}.area();
  bands_.clear();
  for (int top = 0; top < guide.layout.height; top += kBandRows)
    bands_.push_back({top, std::min(top + kBandRows, guide.layout.height), top * row_corners});
  claimed_slots_.reserve(row_corners * guide.layout.height, recorder_);
  keys_.reserve(planned.most_vertices + 1, recorder_);

  // It must never fill up: not with bridging, nor with the runs that threads finish once it is half full.
  const std::size_t bridging = Size{plan_.most_bridged, 2 * planned.corners() + 4}.area();
  table_.reserve(std::bit_ceil(std::max(bridging, Size{pool_.threads(), 4 * kRunCorners}.area())), recorder_);
  while (!insert(guide, lattice.corners.data()))
    table_.reserve(std::min(4 * table_.size(), std::bit_ceil(2 * keys_.size())), recorder_);

  const ScopedSpan span(recorder_, kLatticeLink);
  number(guide.layout.width, lattice);
  if (lattice.vertices <= plan_.most_bridged) bridge(lattice);
  link(lattice);
}

}  // namespace phaselens
