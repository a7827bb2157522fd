#include "core/ops/filter/compute/hash_builder.h"

#include "core/base/memory.h"

namespace phaselens {
namespace {

// Vertices are numbered as they are met, so working in tiles keeps neighbours close in memory.
constexpr int kTileRows = 16;
constexpr int kLinkGrain = 2048;
// Its slots, key, links and sums.
constexpr double kBytesPerVertex = 80;
// Above this, keys and slots make way for the sums. Faulting them in again takes about 1% of a frame.
constexpr int kMostKeysKept = 1 << 21;

}  // namespace

void HashBuilder::make_room(const PlannedLattice& planned, double vertices, Lattice& lattice) {
  const int left_unused = pool_.threads() * VertexNumbers::kBlock + 1;
  const int wanted = static_cast<int>(std::min<double>(vertices, planned.most_keys)) + left_unused;
  const int capacity = std::max(vertices_.capacity, wanted);
  // Each thread finishes its run of pixels.
  vertices_.keys.reserve(capacity + left_unused + pool_.threads() * kRunCorners, recorder_);
  table_.reserve(recorder_);
  lattice.links.reserve(vertices_.keys.size() * planned.corners(), recorder_);
  vertices_.capacity = capacity;
}

double HashBuilder::insert(const Raster& guide, Lattice& lattice) {
  const ScopedSpan span(recorder_, kLatticeInsert);
  table_.clear(pool_);
  vertices_.next = 1;
  vertices_.unused = 0;
  const Size size = guide.size();
  const int across = divide_up(size.width, ShortRows::kLength);
  const int tiles = across * divide_up(size.height, kTileRows);
  std::atomic<int> next_tile = 0;
  std::atomic<int> tiles_done = 0;
  pool_.for_ranges(pool_.threads(), 1, [&](int, int) {
    VertexNumbers numbers(vertices_);
    KeyRun<LatticeKey> run;
    for (int tile = 0; !vertices_.is_full() && (tile = next_tile++) < tiles;) {
      const int x = tile % across * ShortRows::kLength;
      const int top = tile / across * kTileRows;
      for (int y = top; y < std::min(top + kTileRows, size.height) && !vertices_.is_full(); ++y) {
        run.find(lattice.plan, guide, {x, y, std::min(ShortRows::kLength, size.width - x)});
        table_.insert(lattice.plan, run, numbers, &lattice.first_corners[Size{size.width, y}.area() + x]);
      }
      // Room can come back as threads end, but the one that filled it has seen it full.
      tiles_done += !vertices_.is_full();
    }
  });
  return static_cast<double>(tiles_done) / tiles;
}

void HashBuilder::build(const PlannedLattice& planned, const Raster& guide, Lattice& lattice) {
  const auto count = [&] { return vertices_.next - vertices_.unused - 1; };
  make_room(planned, likely_vertices(planned.pixels), lattice);
  while (true) {
    const double share = insert(guide, lattice);
    if (share == 1 && count() <= planned.plan.most_bridged) {
      const ScopedSpan span(recorder_, kLatticeLink);
      table_.bridge(planned.plan);
    }
    if (share == 1 && !vertices_.is_full()) break;
    if (vertices_.capacity * kBytesPerVertex > usable_memory_bytes()) throw std::bad_alloc();
    make_room(planned, vertices_.capacity * std::max(1.5, 1.25 / std::max(share, 0.3)), lattice);
  }

  const ScopedSpan span(recorder_, kLatticeLink);
  lattice.vertices = count();
  lattice.pitch = vertices_.next;
  pool_.for_ranges(lattice.pitch, kLinkGrain, [&](int begin, int end) {
    for (int axis = 0; axis < planned.corners(); ++axis)
      table_.link(planned.plan.steps[axis], begin, end, lattice.after(axis));
  });
  if (lattice.pitch <= kMostKeysKept) return;
  vertices_.keys.forget();
  table_.forget();
}

}  // namespace phaselens
