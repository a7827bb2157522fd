#include "cuda/filter/device_lattice.h"

#include <fmt/core.h>

#include <climits>
#include <cstring>
#include <utility>

#include "core/base/error.h"
#include "core/ops/filter/compute/host_table.h"
#include "cuda/filter/lattice_prepare_module.h"

namespace phaselens {
namespace {

constexpr std::size_t kSlotBytes = sizeof(LatticeKey) + sizeof(int);
constexpr std::size_t kCornerBytes = sizeof(int) + sizeof(float);
constexpr int kSlotsPerKey = 2;
// The first frame's guess. Such a table is small beside the pixels' corners.
constexpr int kPixelsPerKey = 5;

const Activity kStageTable{Phase::setup, "filter", "stage table"};
const Label kUploadTable = "upload table";
const Label kDownloadCounts = "download vertex count";

}  // namespace

void DeviceLattice::load_kernels() {
  const KernelModule& module = lattice_prepare_module();
  load_filter_kernel(device_, clear_, module, "lattice_prepare_clear");
  load_filter_kernel(device_, insert_, module, "lattice_prepare_insert");
  load_filter_kernel(device_, bridge_, module, "lattice_prepare_bridge");
  load_filter_kernel(device_, locate_, module, "lattice_prepare_locate");
  load_filter_kernel(device_, link_, module, "lattice_prepare_link");
}

void DeviceLattice::reserve_for_vertices(Buffer& buffer, std::size_t bytes) try {
  device_.reserve(buffer, bytes);
} catch (const Error& failure) {
  if (vertices_found() == 0) throw;
  throw Error(fmt::format("{} The lattice has {}{} vertices; larger sigmas make fewer.", failure.what(),
                          found_.is_table_full != 0 ? "at least " : "", vertices_found()));
}

void DeviceLattice::make_pixel_room(const PlannedLattice& planned) {
  planned_ = planned;
  const std::size_t corner_count = Size{planned.pixels, corners()}.area();
  device_.reserve(counts_, sizeof(LatticeCounts));
  device_.reserve(known_counts_, sizeof(LatticeCounts), MemoryKind::pinned);
  device_.reserve(corner_vertices_, corner_count * sizeof(int));
  device_.reserve(corner_weights_, corner_count * sizeof(float));
}

void DeviceLattice::make_key_room(int keys) {
  // So that twice as many still have slots that can be numbered.
  if (keys > INT_MAX / kSlotsPerKey / 2) throw std::bad_alloc();
  room_.keys = keys;
  room_.slots = kSlotsPerKey * keys;
  is_table_new_ = true;
  reserve_for_vertices(table_, room_.slots * sizeof(LatticeKey));
  reserve_for_vertices(numbers_, room_.slots * sizeof(int));
  reserve_for_vertices(claimed_, keys * sizeof(int));
  reserve_for_vertices(keys_, (keys + 1) * sizeof(LatticeKey));
}

void DeviceLattice::make_vertex_room(int vertices) {
  room_.vertices = std::max(room_.vertices, vertices);
  reserve_for_vertices(neighbours_, Size{room_.vertices + 1, corners()}.area() * sizeof(Neighbours));
}

void DeviceLattice::launch_counting() {
  const Memory table = table_.device();
  const Memory numbers = numbers_.device();
  const bool is_new = std::exchange(is_table_new_, false);
  const int used = is_new ? room_.slots : keys_found();
  // A key is swapped in and its slot listed; a vertex also gets its number, and its key listed.
  constexpr std::size_t kKeyBytes = 2 * sizeof(LatticeKey) + sizeof(int);
  constexpr std::size_t kVertexBytes = sizeof(int) + sizeof(LatticeKey);
  traffic_.begin();
  device_.launch(clear_,
                 Blocks{blocks_for_items(used)}.moving(used * (kSlotBytes + (is_new ? 0 : sizeof(int)))),
                 table, numbers, claimed_.device(), counts(), used, is_new);
  device_.launch(insert_,
                 moving(tiles_of(guide_.layout), {.fixed = stored_bytes(guide_.layout),
                                                  .per_corner_vertex = kKeyBytes + kVertexBytes,
                                                  .needs_whole_lattice = false}),
                 guide_.data, guide_.layout, table, numbers, claimed_.device(), keys_.device(), counts(),
                 planned_.plan, room_);
  device_.launch(bridge_,
                 moving({blocks_for_items(std::min(planned_.plan.most_bridged, room_.keys)), 2 * corners()},
                        {.per_corner_vertex = sizeof(LatticeKey),
                         .per_bridge = sizeof(int) + kVertexBytes,
                         .per_gap = kKeyBytes,
                         .needs_whole_lattice = false,
                         .is_bridging = true}),
                 table, numbers, claimed_.device(), keys_.device(), counts(), planned_.plan, room_);
  counting_ = device_.download(known_counts_, counts_, sizeof(LatticeCounts), kFilterStage, kDownloadCounts);
}

void DeviceLattice::launch_linking() {
  const std::size_t pixel_bytes = stored_bytes(guide_.layout) + kCornerBytes * planned_.pixels * corners();
  device_.launch(locate_, moving({blocks_for_items(planned_.pixels)}, {pixel_bytes, kSlotBytes}), guide_.data,
                 guide_.layout, table_.device(), numbers_.device(), counts(), corner_vertices(),
                 corner_weights(), planned_.plan, room_);
  const StridingGrid grid(room_.vertices + 1);
  device_.launch(link_,
                 moving({grid.blocks, corners()}, LatticeCost::per_vertex(sizeof(LatticeKey) + kSlotBytes +
                                                                          corners() * sizeof(Neighbours))),
                 table_.device(), numbers_.device(), keys_.device(), counts(), neighbours(), planned_.plan,
                 room_, grid.stride());
}

void DeviceLattice::await_counts() {
  if (!counting_) return;
  device_.wait_for(*counting_);
  counting_.reset();
  found_ = *known_counts_.host<LatticeCounts>();
  traffic_.settle(found_, fits());
}

// A full table hides the true counts, so it doubles until it holds them. The vertices then need no guess.
void DeviceLattice::grow() {
  device_.synchronize();
  while (found_.is_table_full != 0 || planned_.keys_with_headroom(keys_found()) > room_.keys) {
    const int doubled =
        room_.keys < planned_.most_keys ? std::min(2 * room_.keys, planned_.most_keys) : 2 * room_.keys;
    make_key_room(found_.is_table_full != 0 ? doubled : planned_.keys_with_headroom(keys_found()));
    launch_counting();
    await_counts();
    device_.synchronize();
  }
  make_vertex_room(planned_.vertices_with_headroom(vertices_found()));
  traffic_.settle(found_, true);
  launch_linking();
}

void DeviceLattice::build(const PlannedLattice& planned, const DeviceRaster& guide) {
  guide_ = guide;
  load_kernels();
  make_pixel_room(planned);
  if (room_.keys == 0) {
    make_key_room(planned.keys_with_headroom(planned.pixels / kPixelsPerKey));
    launch_counting();
    await_counts();
    grow();
    return;
  }
  // A colour frame has more axes than a grey one before it.
  make_vertex_room(0);
  launch_counting();
  launch_linking();
}

bool DeviceLattice::confirm() {
  await_counts();
  const bool did_fit = fits();
  if (!did_fit) grow();
  vertices_.launching() = vertices_found();
  return did_fit;
}

void DeviceLattice::build_on_host(const PlannedLattice& planned, const Raster& guide) {
  const std::size_t pixels = planned.pixels;
  make_pixel_room(planned);
  std::optional<HostTable> table(std::in_place, planned, guide, device_.recorder());
  const Lattice& lattice = table->lattice();
  // The host does not tell bridges from corners.
  found_ = {.corner_vertices = lattice.vertices,
            .gaps = 0,
            .bridges = 0,
            .is_table_full = 0,
            .pitch = lattice.vertices + 1};
  make_vertex_room(fits() ? 0 : planned.vertices_with_headroom(lattice.vertices));
  traffic_.settle(found_, true);

  const std::size_t corner_bytes = pixels * corners() * sizeof(int);
  const std::size_t neighbour_bytes = Size{found_.pitch, corners()}.area() * sizeof(Neighbours);
  StagedTable& staged = staged_.launching();
  device_.reserve(staged.counts, sizeof found_, MemoryKind::pinned);
  device_.reserve(staged.vertices, corner_bytes, MemoryKind::pageable);
  device_.reserve(staged.weights, corner_bytes, MemoryKind::pageable);
  device_.reserve(staged.neighbours, neighbours_.size(), MemoryKind::pageable);
  {
    const ScopedSpan span(device_.recorder(), kStageTable);
    table->list_corners(staged.vertices.host<int>(), staged.weights.host<float>());
    table->list_neighbours(staged.neighbours.host<Neighbours>());
    *staged.counts.host<LatticeCounts>() = found_;
    table.reset();
  }
  device_.upload(counts_, staged.counts, sizeof found_, kFilterStage, kUploadTable);
  device_.upload(corner_vertices_, staged.vertices, corner_bytes, kFilterStage, kUploadTable);
  device_.upload(corner_weights_, staged.weights, corner_bytes, kFilterStage, kUploadTable);
  device_.upload(neighbours_, staged.neighbours, neighbour_bytes, kFilterStage, kUploadTable);
}

}  // namespace phaselens
