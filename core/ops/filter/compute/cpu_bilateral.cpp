#include "core/ops/filter/compute/cpu_bilateral.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/simd.h"
#include "core/ops/filter/compute/raster_rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/filter/compute/cpu_bilateral.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/ops/filter/compute/bilateral_tile.h"
#include "core/ops/filter/compute/strip_lanes-inl.h"

// A tile is cut into upright strips, one for each lane of a vector, so a neighbour is always another whole,
// aligned vector. Two pixels weigh each other equally, so each pair's weight is computed once, for both.

HWY_BEFORE_NAMESPACE();
namespace phaselens::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, BilateralRoom::kMostLanes>;
using Vector = hn::Vec<Floats>;

constexpr int kLanes = static_cast<int>(hn::MaxLanes(Floats()));
// Their cells fit the first-level cache.
constexpr int kMostTaps = 32;

// It keeps clear of slow subnormal numbers.
constexpr float kLeastPower = -80;

// For powers from kLeastPower to 0, to 3 parts in a million.
HWY_INLINE Vector two_to_the(Vector power) {
  const Floats d;
  const hn::RebindToSigned<Floats> bits;
  const Vector rounder = hn::Set(d, 0x1.8p23F);
  const Vector whole = hn::Add(power, rounder);
  const Vector rest = hn::Sub(power, hn::Sub(whole, rounder));
  Vector series = hn::MulAdd(rest, hn::Set(d, 0.0095701019F), hn::Set(d, 0.0559178603F));
  series = hn::MulAdd(rest, series, hn::Set(d, 0.2402474483F));
  series = hn::MulAdd(rest, series, hn::Set(d, 0.6931218147F));
  series = hn::MulAdd(rest, series, hn::Set(d, 0.9999992614F));
  return hn::BitCast(d, hn::Add(hn::BitCast(bits, series), hn::ShiftLeft<23>(hn::BitCast(bits, whole))));
}

// One channel of one pixel in each strip.
struct Lanes {
  std::array<float, kLanes> strips;

  HWY_INLINE Vector get() const { return hn::Load(Floats(), strips.data()); }
  HWY_INLINE void set(Vector value) { hn::Store(value, Floats(), strips.data()); }
};

// Without a guide, kGuideChannels is 0.
template <int kGuideChannels, int kChannels>
struct Cell {
  static constexpr int kValues = kChannels;
  static constexpr int kCompared = kGuideChannels == 0 ? kChannels : kGuideChannels;
  static constexpr int kFirstValue = kGuideChannels;

  std::array<Lanes, kGuideChannels + kChannels> levels;  // the guide's, then the values
  std::array<Lanes, kChannels> sums;
  Lanes total;
};

// A place in the lower half of the window.
struct Tap {
  std::ptrdiff_t bytes_away;
  int dx;
  float space_term;
};

// Weighs a cell against its taps in two loops, with each weight made a turn early: one plain loop would wait
// on its own results.
template <class Cell>
HWY_INLINE void weigh_cell(Cell& own, std::span<const Tap> taps, Vector color_gain) {
  const auto at = [&](const Tap& tap) -> Cell& {
    return *reinterpret_cast<Cell*>(reinterpret_cast<char*>(&own) + tap.bytes_away);
  };
  HWY_ALIGN Lanes powers[kMostTaps + 1];
  Vector compared[Cell::kCompared];
  for (int c = 0; c < Cell::kCompared; ++c) compared[c] = own.levels[c].get();
  for (std::size_t i = 0; i < taps.size(); ++i) {
    const Cell& other = at(taps[i]);
    Vector distance = hn::AbsDiff(compared[0], other.levels[0].get());
    for (int c = 1; c < Cell::kCompared; ++c)
      distance = hn::Add(distance, hn::AbsDiff(compared[c], other.levels[c].get()));
    const Vector power =
        hn::MulAdd(hn::Mul(distance, color_gain), distance, hn::Set(Floats(), taps[i].space_term));
    powers[i].set(hn::Max(power, hn::Set(Floats(), kLeastPower)));
  }
  powers[taps.size()].set(hn::Zero(Floats()));

  Vector values[Cell::kValues];
  Vector sums[Cell::kValues];
  for (int c = 0; c < Cell::kValues; ++c) {
    values[c] = own.levels[Cell::kFirstValue + c].get();
    sums[c] = own.sums[c].get();
  }
  Vector total = own.total.get();
  Vector next_weight = two_to_the(powers[0].get());
  for (std::size_t i = 0; i < taps.size(); ++i) {
    Cell& other = at(taps[i]);
    const Vector weight = next_weight;
    next_weight = two_to_the(powers[i + 1].get());
    HWY_UNROLL(3)
    for (int c = 0; c < Cell::kValues; ++c) {
      sums[c] = hn::MulAdd(weight, other.levels[Cell::kFirstValue + c].get(), sums[c]);
      other.sums[c].set(hn::MulAdd(weight, values[c], other.sums[c].get()));
    }
    total = hn::Add(total, weight);
    other.total.set(hn::Add(weight, other.total.get()));
  }
  for (int c = 0; c < Cell::kValues; ++c) own.sums[c].set(sums[c]);
  own.total.set(total);
}

template <class Cell>
class StripFilter {
 public:
  StripFilter(const BilateralTile& tile, const BilateralRoom& room, float* memory)
      : tile_(tile),
        radius_(tile.plan.radius),
        strip_(divide_up(tile.right - tile.left, kLanes)),
        rows_{memory + radius_, memory + room.row_pitch + radius_, memory + 2 * room.row_pitch + radius_},
        ring_(reinterpret_cast<Cell*>(memory + 3 * room.row_pitch)) {}

  void filter() {
    for (int y = tile_.top - radius_; y < tile_.top; ++y) start_row(y);
    for (int y = tile_.top - radius_; y < tile_.bottom; ++y) {
      throw_if_stopped(tile_.stop);
      start_row(y + radius_);
      weigh_row(y);
      if (y >= tile_.top) finish_row(y);
    }
  }

 private:
  // It reaches a radius beyond either side of the strip.
  Cell* row(int y) const {
    return ring_ + static_cast<std::ptrdiff_t>((y + radius_) % (radius_ + 1)) * (strip_ + 2 * radius_) +
           radius_;
  }

  void load_levels(const Raster& raster, int y, int first_level) {
    const int width = raster.layout.width;
    const int begin = tile_.left - radius_;
    const int end = tile_.left + strip_ * kLanes + radius_;
    const int first = std::max(begin, 0);
    const int skipped = first - tile_.left;
    load_run(raster, {first, portable::reflect_index(y, raster.layout.height), std::min(end, width) - first},
             0, {rows_[0] + skipped, rows_[1] + skipped, rows_[2] + skipped});
    Cell* cells = row(y);
    for (int channel = 0; channel < raster.layout.channels; ++channel) {
      float* levels = rows_[channel];
      const auto reflect = [&](int x) {
        // Only lanes past the picture's edge look further left than this.
        levels[x - tile_.left] = levels[std::max(first, portable::reflect_index(x, width)) - tile_.left];
      };
      for (int x = begin; x < 0; ++x) reflect(x);
      for (int x = width; x < end; ++x) reflect(x);
      strips::split(Floats(), levels, strip_, -radius_, strip_ + radius_,
                    [&](int x) { return cells[x].levels[first_level + channel].strips.data(); });
    }
  }

  void start_row(int y) {
    load_levels(tile_.input.guide, y, 0);
    if (tile_.input.values) load_levels(*tile_.input.values, y, Cell::kFirstValue);
    for (Cell& cell : std::span(row(y) - radius_, strip_ + 2 * radius_)) {
      for (int c = 0; c < Cell::kValues; ++c) cell.sums[c].set(cell.levels[Cell::kFirstValue + c].get());
      cell.total.set(hn::Set(Floats(), 1));
    }
  }

  // Beside the strip, only pairs that reach into it count.
  HWY_NOINLINE void weigh_taps(Cell* cells, std::span<const Tap> taps) const {
    const Vector color_gain = hn::Set(Floats(), tile_.plan.color_gain);
    std::array<Tap, kMostTaps> reaching;
    const auto [leftmost, rightmost] = std::ranges::minmax(taps, {}, &Tap::dx);
    for (int x = std::min(0, -rightmost.dx); x < std::max(strip_, strip_ - leftmost.dx); ++x) {
      const auto reaches = [&](const Tap& tap) { return x + tap.dx >= 0 && x + tap.dx < strip_; };
      std::span<const Tap> counted = taps;
      if ((x < 0 || x >= strip_) && !(reaches(leftmost) && reaches(rightmost))) {
        if (x + rightmost.dx < 0 || x + leftmost.dx >= strip_) continue;
        counted = {reaching.begin(), std::ranges::copy_if(taps, reaching.begin(), reaches).out};
      }
      weigh_cell(cells[x], counted, color_gain);
    }
  }

  void weigh_row(int y) const {
    std::array<Tap, kMostTaps> taps;
    std::size_t count = 0;
    for (int dy = 0; dy <= radius_; ++dy) {
      const int last_dx = portable::half_chord(radius_, dy);
      const std::ptrdiff_t below = row(y + dy) - row(y);
      for (int dx = dy == 0 ? 1 : -last_dx; dx <= last_dx; ++dx) {
        taps[count++] = {(below + dx) * static_cast<std::ptrdiff_t>(sizeof(Cell)), dx,
                         tile_.plan.space_gain * static_cast<float>(dx * dx + dy * dy)};
        if (count < kMostTaps && dy < radius_) continue;
        // Above the tile too, taps go in the same sets, so that sums keep their order wherever tiles end.
        if (y + dy >= tile_.top) weigh_taps(row(y), {taps.data(), count});
        count = 0;
      }
    }
  }

  void finish_row(int y) const {
    Cell* cells = row(y);
    for (int x = 0; x < strip_; ++x) {
      const Vector share = hn::Div(hn::Set(Floats(), 1), cells[x].total.get());
      for (Lanes& sum : cells[x].sums) sum.set(hn::Mul(sum.get(), share));
    }
    for (int c = 0; c < Cell::kValues; ++c)
      strips::join(Floats(), [&](int x) { return cells[x].sums[c].strips.data(); }, strip_, rows_[c]);
    store_run(tile_.layout, tile_.out, {tile_.left, y, tile_.right - tile_.left}, 0, rows_);
  }

  const BilateralTile& tile_;
  int radius_;
  int strip_;  // its width
  ChannelRows rows_;
  Cell* ring_;
};

template <int kGuideChannels, int kChannels>
void filter_tile(const BilateralTile& tile, const BilateralRoom& room, float* memory) {
  StripFilter<Cell<kGuideChannels, kChannels>>(tile, room, memory).filter();
}

auto pick_tile_filter(const FilterInput& input) {
  const bool is_grey = input.filtered().layout.channels == 1;
  if (!input.values) return is_grey ? filter_tile<0, 1> : filter_tile<0, 3>;
  if (input.guide.layout.channels == 1) return is_grey ? filter_tile<1, 1> : filter_tile<1, 3>;
  return is_grey ? filter_tile<3, 1> : filter_tile<3, 3>;
}

}  // namespace
}  // namespace phaselens::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phaselens {

void CpuBilateral::apply(const FilterJob& job, const FilterInput& input, const RasterLayout& layout,
                         void* out) {
  static const Activity kFilter{Phase::kernel, "filter", "bilateral"};
  const portable::BilateralPlan plan = plan_bilateral(job);
  // Wide tiles keep the strips' margins cheap; narrow ones keep a small window's rows in the cache.
  const int across = divide_up(layout.width, std::max(1280, 64 * plan.radius));
  const int tile_width = divide_up(layout.width, across);
  // A tile also works through a radius of rows above it, and holds as many, so it is never much shorter.
  // Up to four for each thread even out their work.
  const int threads = pool_.threads();
  const int turns = threads == 1 ? 1 : std::clamp(layout.height / (threads * 16 * (plan.radius + 1)), 1, 4);
  const int down = std::clamp(layout.height / std::max(16, 2 * plan.radius), 1, threads * turns);
  const int tile_height = divide_up(layout.height, down);
  const int tiles = across * divide_up(layout.height, tile_height);
  const int workers = std::min(tiles, threads);
  const BilateralRoom room(input, plan.radius, tile_width);
  rows_.reserve(room.floats() * workers, recorder_);

  const ScopedSpan span(recorder_, kFilter);
  const auto filter = PHASELENS_SIMD_DISPATCH(pick_tile_filter)(input);
  std::atomic<int> next = 0;
  pool_.for_ranges(workers, 1, [&](int worker, int) {
    for (int tile = next++; tile < tiles; tile = next++) {
      const int left = tile % across * tile_width;
      const int top = tile / across * tile_height;
      filter({plan, job.stop, input, layout, out, left, top, std::min(left + tile_width, layout.width),
              std::min(top + tile_height, layout.height)},
             room, &rows_[room.floats() * worker]);
    }
  });
}

}  // namespace phaselens
#endif
