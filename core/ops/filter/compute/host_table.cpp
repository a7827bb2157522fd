#include "core/ops/filter/compute/host_table.h"

namespace phaselens {

HostTable::HostTable(const PlannedLattice& planned, const Raster& guide, Recorder& recorder) {
  const ScopedSpan span(recorder, {Phase::setup, "filter", "allocate and build table on host"});
  guide_ = on_host(guide);
  builder_.build(planned, guide_);
}

void HostTable::list_corners(int* vertices, float* weights) const {
  const Size size = guide_.size();
  const int corners = lattice().corners();
  CornerRun found;
  ShortRows colors;
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; x += ShortRows::kLength) {
      const PixelRun run{x, y, std::min(ShortRows::kLength, size.width - x)};
      found.find(lattice(), guide_, run, colors);
      for (int i = 0; i < run.count; ++i) {
        int rank = found.first_ranks[i] % corners;
        for (int corner = 0; corner < corners; ++corner, rank = rank + 1 == corners ? 0 : rank + 1) {
          const std::size_t at = rank * size.area() + Size{size.width, y}.area() + x + i;
          vertices[at] = found.vertices[corner][i];
          weights[at] = found.weights[corner][i];
        }
      }
    }
  }
}

void HostTable::list_neighbours(Neighbours* neighbours) const {
  const int pitch = lattice().pitch;
  for (int axis = 0; axis < lattice().corners(); ++axis, neighbours += pitch) {
    const int* after = lattice().after(axis);
    for (int vertex = 0; vertex < pitch; ++vertex) neighbours[vertex] = {0, after[vertex]};
    for (int vertex = 0; vertex < pitch; ++vertex) neighbours[after[vertex]].before = vertex;
    neighbours[0] = {};
  }
}

}  // namespace phaselens
