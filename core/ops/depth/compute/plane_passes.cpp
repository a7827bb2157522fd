#include "core/ops/depth/compute/plain_loops.h"
// The rules must come after it.
#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "core/base/simd.h"
#include "core/ops/depth/compute/depth_passes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/depth/compute/plane_passes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace phaselens::HWY_NAMESPACE {
namespace {

using namespace portable;

namespace hn = hwy::HWY_NAMESPACE;

constexpr int kMostNeighbours = NearbyCells::kRows * NearbyCells::kRows;
// Samples are fitted side by side, one to a lane.
constexpr int kBatch = kWidestVector;

template <class Value>
using PerSample = std::array<Value, kBatch>;

void pack_row(const Frame& frame, int y, unsigned* HWY_RESTRICT out) {
  const std::uint8_t* luma = frame.y.row(y);
  const std::uint8_t* u = frame.u.row(y >> frame.chroma_shift_y);
  const std::uint8_t* v = frame.v.row(y >> frame.chroma_shift_y);
  const int width = frame.y.width;
  if (frame.chroma_shift_x == 0) {
    for (int x = 0; x < width; ++x) out[x] = pack_color(luma[x], u[x], v[x]);
  } else {
    for (std::ptrdiff_t x = 0; x < (width + 1) / 2; ++x)
      out[2 * x] = out[2 * x + 1] = pack_color(0, u[x], v[x]);
    for (int x = 0; x < width; ++x) out[x] |= pack_color(luma[x], 0, 0);
  }
  out[-1] = out[0];
  out[width] = out[width - 1];
}

void make_guide(DepthWork& work, const Band& band) {
  const int width = work.plan.width;
  std::array<unsigned*, 4> rows{};
  for (int i = 0; i < 4; ++i) rows[i] = reinterpret_cast<unsigned*>(band.row(i));
  for (int y = band.begin - 1; y <= band.end; ++y) {
    std::rotate(rows.begin(), rows.begin() + 1, rows.begin() + 3);
    const auto [above, middle, below, packed] = rows;
    pack_row(*work.frame, clamp_int(y, 0, work.plan.height - 1), packed);
    for (int x = 0; x < width; ++x) below[x] = blur_colors(packed[x - 1], packed[x], packed[x + 1]);
    if (y <= band.begin) continue;
    unsigned* guide = work.guide.row(y - 1);
    for (int x = 0; x < width; ++x) guide[x] = blur_colors(above[x], middle[x], below[x]);
  }
}

// Lists the columns of a row that have a sample, in scratch. Gives their count.
int find_samples(const float* row, int width, int* HWY_RESTRICT columns) {
  // Highway's Compress is slower than this without AVX-512.
  int count = 0;
#pragma GCC unroll 8
  for (int x = 0; x < width; ++x) {
    columns[count] = x;
    count += row[x] > 0 ? 1 : 0;
  }
  return count;
}

DepthSample sample_at(const DepthWork& work, int x, int y) {
  return {static_cast<float>(x), static_cast<float>(y), 1 / work.sparse_row(y)[x], work.guide.at(x, y)};
}

// Gives where each of the row's cells starts in `samples`.
const int* hold_cell_row(const DepthWork& work, const Band& band, int row) {
  const DepthPlan plan = work.plan;
  NearbyCells& cells = band.scratch->cells();
  const int part = row % NearbyCells::kRows;
  int* starts = &cells.starts[Size{plan.width + 1, part}.area()];
  if (std::exchange(cells.held_rows[part], row) == row) return starts;

  int* columns = reinterpret_cast<int*>(band.row(1));
  DepthSample* picked = cells.picked.data();
  std::fill_n(picked, plan.cells_across, DepthSample{});
  for (int y = row * plan.cell_side; y < std::min((row + 1) * plan.cell_side, plan.height); ++y) {
    for (int i = 0, count = find_samples(work.sparse_row(y), plan.width, columns); i < count; ++i) {
      const DepthSample sample = sample_at(work, columns[i], y);
      DepthSample& cell = picked[columns[i] / plan.cell_side];
      if (sample.inverse > cell.inverse) cell = sample;
    }
  }
  DepthSample* samples = cells.samples.data();
  int next = part * plan.width;
  for (int cell = 0; cell < plan.cells_across; ++cell) {
    starts[cell] = next;
    samples[next] = picked[cell];
    next += picked[cell].inverse > 0 ? 1 : 0;
  }
  starts[plan.cells_across] = next;
  return starts;
}

// The rows of cells around a row of pixels.
struct CellRows {
  std::array<const int*, NearbyCells::kRows> starts{};
  int count = 0;
};

CellRows hold_cells_around(const DepthWork& work, const Band& band, int y) {
  const int middle = y / work.plan.cell_side;
  CellRows rows;
  for (int row = std::max(middle - kCellRadius, 0);
       row <= std::min(middle + kCellRadius, work.plan.cells_down - 1); ++row)
    rows.starts[rows.count++] = hold_cell_row(work, band, row);
  return rows;
}

// A batch of samples, and the first, second and later neighbour of each. One that has run out of neighbours
// gets itself, which counts for nothing.
struct Neighbourhoods {
  PerSample<DepthSample> own;
  std::array<PerSample<DepthSample>, kMostNeighbours> others;
  int count;
};

void gather_neighbours(const DepthPlan& plan, const CellRows& rows, NearbyCells& cells,
                       Neighbourhoods& batch) {
  // Each row's run of indices is written whole, and the next one over what was too much.
  constexpr int kRun = NearbyCells::kRows + 1;
  PerSample<std::array<int, kMostNeighbours + kRun>> indices;
  PerSample<int> counts;
  DepthSample* samples = cells.samples.data();
  const int first_own = NearbyCells::kRows * plan.width;
  for (int lane = 0; lane < kBatch; ++lane) {
    samples[first_own + lane] = batch.own[lane];
    const int column = static_cast<int>(batch.own[lane].x) / plan.cell_side;
    const int left = std::max(column - kCellRadius, 0);
    const int right = std::min(column + kCellRadius + 1, plan.cells_across);
    const hn::CappedTag<int, kRun> d;
    int count = 0;
    for (int row = 0; row < rows.count; ++row) {
      const int first = rows.starts[row][left];
      for (int i = 0; i < kRun; i += static_cast<int>(hn::Lanes(d)))
        hn::StoreU(hn::Add(hn::Iota(d, i), hn::Set(d, first)), d, &indices[lane][count + i]);
      count += rows.starts[row][right] - first;
    }
    counts[lane] = count;
  }
  batch.count = *std::ranges::max_element(counts);
  for (int lane = 0; lane < kBatch; ++lane) {
    const int* own_indices = indices[lane].data();
    const int count = counts[lane];
    for (int i = 0, most = batch.count; i < most; ++i) {
      const int index = own_indices[std::min(i, count)];
      batch.others[i][lane] = samples[i < count ? index : first_own + lane];
    }
  }
}

// The rules' structures, with an array for each field so that the loops over lanes vectorise.
struct Neighbours {
  PerSample<float> x, y, rise, weight, strictness;
};
struct Covers {
  PerSample<float> above, below, left, right;
};
struct SlopeFits {
  PerSample<float> xx, xy, yy, x_rise, y_rise;

  SlopeFit at(int i) const { return {xx[i], xy[i], yy[i], x_rise[i], y_rise[i]}; }
  void set(int i, SlopeFit fit) {
    xx[i] = fit.xx;
    xy[i] = fit.xy;
    yy[i] = fit.yy;
    x_rise[i] = fit.x_rise;
    y_rise[i] = fit.y_rise;
  }
};
struct Planes {
  PerSample<float> slope_x, slope_y, trust;
};

HWY_NOINLINE Planes fit_batch(const Neighbourhoods& batch, const DepthPlan plan) {
  std::array<Neighbours, kMostNeighbours> neighbours;
  Covers covers{};
  for (int k = 0; k < batch.count; ++k) {
    for (int i = 0; i < kBatch; ++i) {
      const Neighbour other = make_neighbour(batch.own[i], batch.others[k][i], plan.spacing);
      const Cover cover =
          add_cover({covers.above[i], covers.below[i], covers.left[i], covers.right[i]}, other);
      neighbours[k].x[i] = other.x;
      neighbours[k].y[i] = other.y;
      neighbours[k].rise[i] = other.rise;
      neighbours[k].weight[i] = other.weight;
      neighbours[k].strictness[i] = other.strictness;
      covers.above[i] = cover.above;
      covers.below[i] = cover.below;
      covers.left[i] = cover.left;
      covers.right[i] = cover.right;
    }
  }
  Planes planes{};
  for (int round = 0; round < kFitRounds; ++round) {
    SlopeFits fits;
    for (int i = 0; i < kBatch; ++i) fits.set(i, empty_fit());
    for (int k = 0; k < batch.count; ++k) {
      const Neighbours& other = neighbours[k];
      for (int i = 0; i < kBatch; ++i) {
        fits.set(i,
                 add_to_fit(fits.at(i),
                            {other.x[i], other.y[i], other.rise[i], 0, other.weight[i], other.strictness[i]},
                            {planes.slope_x[i], planes.slope_y[i]}, round));
      }
    }
    for (int i = 0; i < kBatch; ++i) {
      const Point slope = solve_fit(fits.at(i));
      planes.slope_x[i] = slope.x;
      planes.slope_y[i] = slope.y;
    }
  }
  for (int i = 0; i < kBatch; ++i)
    planes.trust[i] = sample_trust({covers.above[i], covers.below[i], covers.left[i], covers.right[i]}, plan);
  return planes;
}

// The inside of a dense map reaches no hole, so it needs no slope.
bool is_surrounded(const DepthWork& work, int x, int y) {
  const DepthPlan& plan = work.plan;
  const float* own = work.sparse_row(y) + x;
  return x > 0 && y > 0 && x + 1 < plan.width && y + 1 < plan.height && own[-1] > 0 && own[1] > 0 &&
         own[-plan.width] > 0 && own[plan.width] > 0;
}

HWY_INLINE void place_sample(DepthWork& work, int x, int y, DepthSample sample, Point slope, float trust) {
  const PlaneSums sums = sample_sums(sample, slope, trust, work.plan.spacing);
  const std::array channels{sums.weight,    sums.slope_x, sums.slope_y,
                            sums.at_origin, sums.inverse, sums.depth};
  for (int channel = 0; channel < kSumPlanes; ++channel) work.sums[channel].at(x, y) = channels[channel];
  work.depth.at(x, y) = anchor_of(work.sparse_row(y)[x], trust);
}

// Gives the count of the others, which are left at the list's start.
int place_surrounded(DepthWork& work, int y, int* columns, int count) {
  int others = 0;
  for (const int x : std::span(columns, count)) {
    if (is_surrounded(work, x, y)) {
      place_sample(work, x, y, sample_at(work, x, y), {}, 1);
    } else {
      columns[others++] = x;
    }
  }
  return others;
}

void fit_planes(DepthWork& work, const Band& band) {
  int* columns = reinterpret_cast<int*>(band.row(0));
  Neighbourhoods batch;
  for (int y = band.begin; y < band.end; ++y) {
    std::fill_n(work.depth.row(y), work.plan.width, 0.0F);
    int count = find_samples(work.sparse_row(y), work.plan.width, columns);
    if (work.plan.is_dense != 0) count = place_surrounded(work, y, columns, count);
    if (count == 0) continue;
    const CellRows rows = hold_cells_around(work, band, y);
    for (int first = 0; first < count; first += kBatch) {
      const int size = std::min(kBatch, count - first);
      for (int i = 0; i < kBatch; ++i)
        batch.own[i] = sample_at(work, columns[first + std::min(i, size - 1)], y);
      gather_neighbours(work.plan, rows, band.scratch->cells(), batch);
      const Planes planes = fit_batch(batch, work.plan);
      for (int i = 0; i < size; ++i) {
        place_sample(work, columns[first + i], y, batch.own[i], {planes.slope_x[i], planes.slope_y[i]},
                     planes.trust[i]);
      }
    }
  }
}

PlanePasses passes() { return {make_guide, fit_planes}; }

}  // namespace
}  // namespace phaselens::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phaselens {

PlanePasses plane_passes() { return PHASELENS_SIMD_DISPATCH(passes)(); }

}  // namespace phaselens
#endif
