#include "core/ops/depth/compute/plain_loops.h"
// The rules must come after it.
#include <algorithm>
#include <array>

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

constexpr int kMostNeighbours = (2 * kCellRadius + 1) * (2 * kCellRadius + 1);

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

void prepare(DepthWork& work, const Band& band) {
  const int width = work.plan.width;
  std::array<unsigned*, 4> rows{};
  for (int i = 0; i < 4; ++i) rows[i] = reinterpret_cast<unsigned*>(band.row(i));
  for (int y = band.begin - 1; y <= band.end; ++y) {
    std::rotate(rows.begin(), rows.begin() + 1, rows.begin() + 3);
    const auto [above, middle, below, packed] = rows;
    pack_row(*work.frame, clamp_int(y, 0, work.plan.height - 1), packed);
    for (int x = 0; x < width; ++x) below[x] = blur_colors(packed[x - 1], packed[x], packed[x + 1]);
    if (y <= band.begin) continue;
    const std::ptrdiff_t start = work.row_start(y - 1);
    unsigned* guide = &work.guide[start];
    for (int x = 0; x < width; ++x) guide[x] = blur_colors(above[x], middle[x], below[x]);
    const float* sparse = work.sparse + start;
    float* inverse = &work.inverse[start];
    for (int x = 0; x < width; ++x) inverse[x] = invert_present(sparse[x]);
  }
}

// Lists the columns of a row that have a sample, in scratch. Gives their count.
int find_samples(const float* row, int width, int* HWY_RESTRICT columns) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::CappedTag<float, 16> d;
  const hn::RebindToSigned<decltype(d)> di;
  const int lanes = static_cast<int>(hn::Lanes(d));
  int count = 0;
  int x = 0;
  for (; x + lanes <= width; x += lanes) {
    const auto is_present = hn::RebindMask(di, hn::Gt(hn::LoadU(d, row + x), hn::Zero(d)));
    count += static_cast<int>(hn::CompressStore(hn::Iota(di, x), is_present, di, columns + count));
  }
  for (; x < width; ++x) {
    if (row[x] > 0) columns[count++] = x;
  }
  return count;
}

DepthSample sample_at(const DepthWork& work, int x, int y) {
  const std::ptrdiff_t pixel = work.row_start(y) + x;
  return {static_cast<float>(x), static_cast<float>(y), work.inverse[pixel], work.guide[pixel]};
}

void pick_cells(DepthWork& work, const Band& band) {
  const DepthPlan plan = work.plan;
  int* columns = reinterpret_cast<int*>(band.row(0));
  for (int row = band.begin; row < band.end; ++row) {
    DepthSample* cells = &work.cells[std::ptrdiff_t{row} * plan.cells_across];
    std::fill_n(cells, plan.cells_across, DepthSample{});
    for (int y = row * plan.cell_side; y < std::min((row + 1) * plan.cell_side, plan.height); ++y) {
      for (int i = 0, count = find_samples(work.sparse + work.row_start(y), plan.width, columns); i < count;
           ++i) {
        const DepthSample sample = sample_at(work, columns[i], y);
        DepthSample& cell = cells[columns[i] / plan.cell_side];
        if (sample.inverse > cell.inverse) cell = sample;
      }
    }
  }
}

int gather_samples(const DepthWork& work, int x, int y, DepthSample* found) {
  const DepthPlan& plan = work.plan;
  const int left = std::max(x / plan.cell_side - kCellRadius, 0);
  const int right = std::min(x / plan.cell_side + kCellRadius, plan.cells_across - 1);
  const int bottom = std::min(y / plan.cell_side + kCellRadius, plan.cells_down - 1);
  int count = 0;
  for (int row = std::max(y / plan.cell_side - kCellRadius, 0); row <= bottom; ++row) {
    const DepthSample* cells = &work.cells[std::ptrdiff_t{row} * plan.cells_across];
    for (int column = left; column <= right; ++column) {
      found[count] = cells[column];
      count += cells[column].inverse > 0 ? 1 : 0;
    }
  }
  return count;
}

// The inside of a dense map reaches no hole, so it needs no slope.
bool is_surrounded(const DepthWork& work, int x, int y) {
  const DepthPlan& plan = work.plan;
  const float* own = work.sparse + work.row_start(y) + x;
  return plan.is_dense != 0 && x > 0 && y > 0 && x + 1 < plan.width && y + 1 < plan.height && own[-1] > 0 &&
         own[1] > 0 && own[-plan.width] > 0 && own[plan.width] > 0;
}

void fit_sample(DepthWork& work, int x, int y) {
  const DepthSample own = sample_at(work, x, y);
  std::array<DepthSample, kMostNeighbours> found;
  std::array<Neighbour, kMostNeighbours> neighbours;
  const int count = is_surrounded(work, x, y) ? 0 : gather_samples(work, x, y, found.data());
  Cover cover{};
  for (int i = 0; i < count; ++i) {
    neighbours[i] = make_neighbour(own, found[i], work.plan.spacing);
    cover = add_cover(cover, neighbours[i]);
  }
  Point slope{};
  for (int round = 0; round < kFitRounds && count > 0; ++round) {
    SlopeFit fit = empty_fit();
    for (int i = 0; i < count; ++i) fit = add_to_fit(fit, neighbours[i], slope, round);
    slope = solve_fit(fit);
  }
  const float trust = sample_trust(cover, work.plan);
  const std::ptrdiff_t pixel = work.row_start(y) + x;
  work.sums[pixel] = sample_sums(own, slope, trust, work.plan.spacing);
  work.anchors[pixel] = anchor_of(work.sparse[pixel], trust);
}

void fit_planes(DepthWork& work, const Band& band) {
  const int width = work.plan.width;
  int* columns = reinterpret_cast<int*>(band.row(0));
  for (int y = band.begin; y < band.end; ++y) {
    const std::ptrdiff_t start = work.row_start(y);
    const float* filled = &work.inverse[start];
    PlaneSums* sums = &work.sums[start];
    for (int x = 0; x < width; ++x) sums[x] = fallback_sums(filled[x]);
    std::fill_n(&work.anchors[start], width, 0.0F);
    for (int i = 0, count = find_samples(work.sparse + start, width, columns); i < count; ++i)
      fit_sample(work, columns[i], y);
  }
}

PlanePasses passes() { return {prepare, pick_cells, fit_planes}; }

}  // namespace
}  // namespace phaselens::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phaselens {

PlanePasses plane_passes() { return PHASELENS_SIMD_DISPATCH(passes)(); }

}  // namespace phaselens
#endif
