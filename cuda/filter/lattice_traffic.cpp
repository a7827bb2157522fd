#include "cuda/filter/lattice_traffic.h"

#include <algorithm>
#include <climits>
#include <stdexcept>

namespace phaselens {
namespace {

// Five launches prepare, and each of two passes takes nine.
constexpr std::size_t kMostLaunches = 5 + 2 * 9;
// Traffic adds up counts of 31 bits, so a launch's bytes are spread over several.
constexpr std::size_t kCountsPerLaunch = 64;

std::span<int> counts_of_launch(const Buffer& all, std::size_t launch) {
  return {all.host<int>() + launch * kCountsPerLaunch, kCountsPerLaunch};
}

}  // namespace

void LatticeTraffic::begin() {
  reserve(device_, moved_, kMostLaunches * kCountsPerLaunch * sizeof(int), MemoryKind::pageable);
  is_settled_ = false;
  unsettled_.clear();
}

std::size_t LatticeTraffic::bytes_of(const LatticeCost& cost) const {
  const LatticeCounts& counts = counts_;
  if ((cost.needs_whole_lattice && !did_fit_) || (cost.is_bridging && counts.gaps == 0)) return 0;
  return cost.fixed + cost.per_corner_vertex * counts.corner_vertices + cost.per_bridge * counts.bridges +
         cost.per_gap * counts.gaps;
}

Blocks LatticeTraffic::moving(Blocks blocks, const LatticeCost& cost) {
  if (is_settled_) return blocks.moving(bytes_of(cost));
  if (unsettled_.size() == kMostLaunches) throw std::logic_error("more launches than a lattice takes");
  const std::span<int> moved = counts_of_launch(moved_.launching(), unsettled_.size());
  std::ranges::fill(moved, 0);
  unsettled_.push_back(cost);
  return blocks.moving(0, 1, moved);
}

void LatticeTraffic::settle(const LatticeCounts& counts, bool did_fit) {
  is_settled_ = true;
  counts_ = counts;
  did_fit_ = did_fit;
  for (std::size_t launch = 0; launch < unsettled_.size(); ++launch) {
    std::size_t bytes = bytes_of(unsettled_[launch]);
    for (int& count : counts_of_launch(moved_.launching(), launch)) {
      count = static_cast<int>(std::min<std::size_t>(bytes, INT_MAX));
      bytes -= count;
    }
  }
  unsettled_.clear();
}

}  // namespace phaselens
