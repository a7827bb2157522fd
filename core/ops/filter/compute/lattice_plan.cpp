#include "core/ops/filter/compute/lattice_plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"

namespace phaselens {
namespace {

constexpr double kMostPixels = 1 << 26;
// With 30 bits to a coordinate, this leaves 12 for its fraction.
constexpr double kFarthestCoordinate = 1 << 18;
constexpr double kMostKeys = 0x1p63;
// From a pixel: to a corner of its simplex, to a bridge, to the neighbour looked for, and one for rounding.
constexpr int kReach = 4;

// Bridging costs a dozen look-ups a vertex, so it is done while that is little in all or beside the pixels.
double most_bridged(double pixels) { return std::max(16384.0, pixels / 16); }

Error too_wide(const FilterJob& job, const Raster& guide) {
  return Error{fmt::format(
      "{}: {}x{} pixels with levels from {:g} to {:g} span more than the lattice's keys can hold at sigmas "
      "{:g} and {:g}. Raise the sigmas.",
      job.guide_name, guide.layout.width, guide.layout.height, guide.lowest, guide.highest, job.sigma_space,
      job.sigma_color)};
}

// Every corner may be a vertex of its own, and bridging adds at most `more` for each.
int most_of(const LatticePlan& plan, double pixels, double cells, int more) {
  const double corners = pixels * (plan.dimensions + 1);
  const double bridged = std::min<double>(corners, plan.most_bridged) * (1 + more);
  return static_cast<int>(std::min(cells, std::max(corners, bridged)));
}

// Small pictures get more to spare: it costs little, and the counts of a batch of them differ widely.
int with_headroom(int count, int pixels, int most) {
  return std::clamp(most, count, count + count / 4 + std::min(pixels, 1 << 16));
}

}  // namespace

int PlannedLattice::vertices_with_headroom(int vertices) const {
  return with_headroom(vertices, pixels, most_vertices);
}

int PlannedLattice::keys_with_headroom(int keys) const { return with_headroom(keys, pixels, most_keys); }

// Once the coordinates before it are known, a coordinate can only span its own feature's range. Keys take
// that span as each digit's base, which keeps them distinct and far denser than the bounding box would.
PlannedLattice plan_lattice(const FilterJob& job, const Raster& guide) {
  const auto pixels = static_cast<double>(guide.size().area());
  if (pixels > kMostPixels) {
    throw Error(fmt::format("{}: {}x{} is over the lattice's limit of 67 million pixels. Make it smaller.",
                            job.guide_name, guide.layout.width, guide.layout.height));
  }
  LatticePlan plan{};
  plan.dimensions = 2 + guide.layout.channels;
  plan.most_bridged = static_cast<int>(most_bridged(pixels));
  plan.steps[1] = 1;
  std::array<double, portable::kMostDimensions> scales{};
  double lowest_before = 0;
  double highest_before = 0;
  double farthest = 0;
  double cells = 1;
  double key_limit = 0;
  for (int i = 0; i < plan.dimensions; ++i) {
    // This makes the blur's variance, with that of splatting and slicing, 1.
    scales[i] = std::sqrt(2.0 / 3 / ((i + 1) * (i + 2))) / (i < 2 ? job.sigma_space : job.sigma_color);
    const double lowest = scales[i] * (i < 2 ? 0 : guide.lowest);
    const double highest =
        scales[i] * (i < 2 ? (i == 0 ? guide.layout.width : guide.layout.height) : guide.highest);
    const double origin = kReach - std::floor(lowest_before + (i + 2) * lowest);
    const double last = origin + highest_before + (i + 2) * highest + kReach;
    farthest = std::max(farthest, std::abs(origin) + last);
    key_limit += cells * std::ceil(last);
    if (farthest >= kFarthestCoordinate || key_limit >= kMostKeys) throw too_wide(job, guide);

    plan.origins[i] = static_cast<int>(origin);
    const double base = std::ceil((i + 2) * (highest - lowest) + 5.25);
    if (i + 1 < plan.dimensions) plan.steps[i + 2] = plan.steps[i + 1] * static_cast<LatticeKey>(base);
    plan.steps[0] += plan.steps[i + 1];
    cells *= base;
    lowest_before += lowest;
    highest_before += highest;
  }
  plan.fraction_bits = std::min(22, 29 - std::ilogb(farthest));
  for (int i = 0; i < plan.dimensions; ++i) {
    plan.scales[i] = static_cast<float>(std::ldexp(scales[i], plan.fraction_bits));
    plan.origins[i] *= 1 << plan.fraction_bits;
  }
  // Floats span another range in each frame, and room that followed it would be allocated again and again.
  if (guide.floats != nullptr) cells = kMostKeys;
  return {plan, static_cast<LatticeKey>(key_limit), most_of(plan, pixels, cells, plan.dimensions + 1),
          most_of(plan, pixels, cells, 2 * (plan.dimensions + 1)), static_cast<int>(pixels)};
}

std::vector<LatticePass> lattice_passes(const FilterJob& job, int corners) {
  using portable::kSliceMeans, portable::kSliceShares, portable::kSliceSums;
  if (job.is_transposed && job.is_normalised)
    return {{corners, false, kSliceShares, job.with_energy}, {corners, true, kSliceSums, false}};
  return {{corners, job.is_transposed, job.is_normalised ? kSliceMeans : kSliceSums, job.with_energy}};
}

}  // namespace phaselens
