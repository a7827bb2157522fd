#include "cuda/filter/device_lattice.h"

#include <cstring>

#include "core/ops/filter/compute/lattice_builder.h"
#include "cuda/filter/lattice_prepare_module.h"

namespace phaselens {
namespace {

constexpr std::size_t kCountBytes = 2 * sizeof(int);
constexpr std::size_t kSlotBytes = sizeof(LatticeKey) + 2 * sizeof(int);

const Activity kStageTable{Phase::setup, "filter", "stage table"};
const Label kUploadTable = "upload table";
const Label kDownloadCounts = "download vertex count";

}  // namespace

void DeviceLattice::make_room(const PlannedLattice& planned, std::size_t pixels) {
  planned_ = planned;
  device_.reserve(counts_, kCountBytes);
  device_.reserve(known_counts_, kCountBytes, MemoryKind::pinned);
  device_.reserve(corner_vertices_, pixels * corners() * sizeof(int));
  device_.reserve(corner_weights_, pixels * corners() * sizeof(float));
  device_.reserve(neighbours_, Size{most_vertices() + 1, corners()}.area() * sizeof(Neighbours));
}

void DeviceLattice::make_table() {
  const KernelModule& module = lattice_prepare_module();
  load_filter_kernel(device_, clear_, module, "lattice_prepare_clear");
  load_filter_kernel(device_, insert_, module, "lattice_prepare_insert");
  load_filter_kernel(device_, bridge_, module, "lattice_prepare_bridge");
  load_filter_kernel(device_, locate_, module, "lattice_prepare_locate");
  load_filter_kernel(device_, link_, module, "lattice_prepare_link");
  device_.reserve(table_, planned_.plan.slots * sizeof(LatticeKey));
  device_.reserve(numbers_, planned_.plan.slots * sizeof(int));
  device_.reserve(touches_, planned_.plan.slots * sizeof(int));
  device_.reserve(keys_, (most_vertices() + 1) * sizeof(LatticeKey));
}

void DeviceLattice::build(const PlannedLattice& planned, const DeviceRaster& guide) {
  const int pixels = guide.layout.width * guide.layout.height;
  make_room(planned, pixels);
  make_table();
  const LatticePlan& plan = planned.plan;
  const Memory table = table_.device();
  const Memory numbers = numbers_.device();
  const StridingGrid by_vertex(most_vertices() + 1);
  device_.launch(clear_, Blocks{blocks_for_items(plan.slots)}.moving(plan.slots * kSlotBytes), table, numbers,
                 touches_.device(), counts(), plan.slots);
  device_.launch(
      insert_,
      tiles_of(guide.layout)
          .moving(stored_bytes(guide.layout), kSlotBytes + sizeof(LatticeKey), vertex_counts().first(1)),
      guide.data, guide.layout, table, numbers, touches_.device(), keys_.device(), counts(), plan);
  device_.launch(
      bridge_,
      Blocks{blocks_for_items(std::min(plan.most_bridged, pixels * corners())), 2 * corners()}.moving(
          0, kSlotBytes + sizeof(LatticeKey), vertex_counts().last(1)),
      table, numbers, touches_.device(), keys_.device(), counts(), plan);
  device_.launch(locate_,
                 Blocks{blocks_for_items(pixels)}.moving(stored_bytes(guide.layout) +
                                                         sizeof(Corner) * pixels * corners()),
                 guide.data, guide.layout, table, numbers, corner_vertices(), corner_weights(), plan);
  device_.launch(link_,
                 Blocks{by_vertex.blocks, corners()}.moving(
                     0, sizeof(LatticeKey) + corners() * sizeof(Neighbours), vertex_counts()),
                 table, numbers, keys_.device(), counts(), neighbours(), plan, by_vertex.stride());
  device_.download(known_counts_, counts_, kCountBytes, kFilterStage, kDownloadCounts);
}

void DeviceLattice::build_on_host(const PlannedLattice& planned, const Raster& guide) {
  const std::size_t pixels = guide.size().area();
  make_room(planned, pixels);
  const std::size_t corner_bytes = pixels * corners() * sizeof(int);
  device_.reserve(staged_vertices_, corner_bytes, MemoryKind::pageable);
  device_.reserve(staged_weights_, corner_bytes, MemoryKind::pageable);
  device_.reserve(staged_neighbours_, neighbours_.size(), MemoryKind::pageable);

  std::optional<HostTable> table(std::in_place, planned, guide, device_.recorder());
  const Lattice& lattice = table->lattice();
  const std::size_t neighbour_bytes = Size{lattice.vertices + 1, corners()}.area() * sizeof(Neighbours);
  {
    const ScopedSpan span(device_.recorder(), kStageTable);
    const Corner* corner = lattice.corners.data();
    for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
      for (std::size_t at = pixel; at < pixels * corners(); at += pixels, ++corner) {
        staged_vertices_.host<int>()[at] = corner->vertex;
        staged_weights_.host<float>()[at] = corner->weight;
      }
    }
    std::memcpy(staged_neighbours_.host<void>(), lattice.neighbours.data(), neighbour_bytes);
    known_counts_.host<int>()[0] = lattice.vertices;
    known_counts_.host<int>()[1] = 0;
    table.reset();
  }
  device_.upload(counts_, known_counts_, kCountBytes, kFilterStage, kUploadTable);
  device_.upload(corner_vertices_, staged_vertices_, corner_bytes, kFilterStage, kUploadTable);
  device_.upload(corner_weights_, staged_weights_, corner_bytes, kFilterStage, kUploadTable);
  device_.upload(neighbours_, staged_neighbours_, neighbour_bytes, kFilterStage, kUploadTable);
}

}  // namespace phaselens
