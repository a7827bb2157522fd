#include "core/ops/filter/compute/bitmap_builder.h"

#include <algorithm>
#include <bit>

#include "core/base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/filter/compute/bitmap_builder.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Plain loops, built for each target for its vectors and its bit instructions.

HWY_BEFORE_NAMESPACE();
namespace phaselens::HWY_NAMESPACE {
namespace {

using Word = BitmapBuilder::Word;

// Until they are numbered, corners hold keys.
void mark_rows(const LatticePlan& plan, const Raster& guide, int top, int bottom, Corner* corners,
               std::uint32_t* bitmap) {
  embed_rows(plan, guide, top, bottom, corners,
             [&](std::span<const LatticeKey> keys, Corner* corner) HWY_ATTR {
               for (const LatticeKey key : keys) {
                 bitmap[key / 32] |= 1U << key % 32;
                 corner++->vertex = static_cast<int>(key);
               }
               return true;
             });
}

// Into the first bitmap. Gives the count of its bits.
int merge_words(std::uint32_t* bitmaps, std::ptrdiff_t words, int copies, int begin, int end) {
  for (int copy = 1; copy < copies; ++copy) {
    for (int i = begin; i < end; ++i) bitmaps[i] |= bitmaps[copy * words + i];
  }
  int count = 0;
  for (int i = begin; i < end; ++i) count += std::popcount(bitmaps[i]);
  return count;
}

// Adds the keys that have a set bit at two or more of their neighbours.
void bridge_words(const LatticePlan& plan, const std::uint32_t* HWY_RESTRICT bitmap, int begin, int end,
                  std::uint32_t* HWY_RESTRICT bridged) {
  constexpr int kBlock = 512;
  for (; begin < end; begin += kBlock) {
    const int count = std::min(kBlock, end - begin);
    std::array<std::uint32_t, kBlock> seen{};
    std::copy_n(bitmap + begin, count, bridged + begin);
    for (int way = 0; way < 2 * (plan.dimensions + 1); ++way) {
      const LatticeKey first = portable::key_beside(32UL * begin, plan.steps[way / 2], way % 2);
      const std::uint32_t* from = bitmap + first / 32;
      const auto shift = static_cast<unsigned>(first % 32);
      for (std::ptrdiff_t i = 0; i < count; ++i) {
        const std::uint32_t beside = from[i] >> shift | from[i + 1] << 1 << (31 - shift);
        bridged[begin + i] |= seen[i] & beside;
        seen[i] |= beside;
      }
    }
  }
}

// Gives the count of vertices, and lists their keys from 1 on.
int number_words(const std::uint32_t* bitmap, int count, Word* words, std::uint32_t* keys) {
  int vertices = 0;
  for (int i = 0; i < count; ++i) {
    words[i] = {bitmap[i], vertices};
    for (std::uint32_t rest = bitmap[i]; rest != 0; rest &= rest - 1)
      keys[++vertices] = 32 * i + std::countr_zero(rest);
  }
  return vertices;
}

HWY_INLINE int vertex_at(const Word* words, std::uint32_t key) {
  const Word word = words[key / 32];
  const std::uint32_t up_to_key = word.bits << (31 - key % 32);
  return (word.vertices_before + std::popcount(up_to_key)) & static_cast<std::int32_t>(up_to_key) >> 31;
}

void number_corners(const Word* words, std::span<Corner> corners) {
  for (Corner& corner : corners) corner.vertex = vertex_at(words, corner.vertex);
}

void link_vertices(const Word* words, const std::uint32_t* keys, std::uint32_t step, int begin, int end,
                   Neighbours* along) {
  if (begin == 0) along[begin++] = {};
  for (int vertex = begin; vertex < end; ++vertex)
    along[vertex] = {vertex_at(words, keys[vertex] - step), vertex_at(words, keys[vertex] + step)};
}

}  // namespace
}  // namespace phaselens::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phaselens {
namespace {

constexpr int kGrain = 8192;
constexpr int kBandRows = 8;
// Each marks a bitmap of its own, and merging more would cost what they save.
constexpr int kMostMarkers = 8;

}  // namespace

bool BitmapBuilder::suits(const PlannedLattice& planned, Size picture) {
  return planned.key_limit <= std::clamp<std::size_t>(256 * picture.area(), 1 << 22, 1 << 30);
}

void BitmapBuilder::build(const PlannedLattice& planned, const Raster& guide, Lattice& lattice) {
  const LatticePlan& plan = planned.plan;
  const auto words = static_cast<int>(planned.key_limit / 32 + 3);
  const int markers = std::min(pool_.threads(), kMostMarkers);
  const int height = guide.layout.height;
  const std::size_t room = std::bit_ceil<std::size_t>(words);
  bitmaps_.reserve(room * (markers + 1), recorder_);
  words_.reserve(room, recorder_);
  keys_.reserve(planned.most_vertices + 1, recorder_);
  const auto bitmap = [&](std::size_t which) { return &bitmaps_[which * words]; };

  std::atomic<int> marked = 0;
  {
    const ScopedSpan span(recorder_, kLatticeInsert);
    std::atomic<int> next_row = 0;
    pool_.for_ranges(markers, 1, [&](int marker, int) {
      std::fill_n(bitmap(marker), words, 0);
      for (int top = 0; (top = next_row.fetch_add(kBandRows)) < height;) {
        PHASELENS_SIMD_DISPATCH(mark_rows)(plan, guide, top, std::min(top + kBandRows, height),
                                           lattice.corners.data(), bitmap(marker));
      }
    });
    pool_.for_ranges(words, kGrain, [&](int begin, int end) {
      marked += PHASELENS_SIMD_DISPATCH(merge_words)(bitmap(0), words, markers, begin, end);
    });
  }

  const ScopedSpan span(recorder_, kLatticeLink);
  const bool is_bridged = marked <= plan.most_bridged;
  if (is_bridged) {
    // No key lies so near either end.
    const auto margin = static_cast<int>(plan.steps[0] / 32 + 1);
    std::fill_n(bitmap(1), words, 0);
    pool_.for_ranges(words - 2 * margin - 1, kGrain, [&](int begin, int end) {
      PHASELENS_SIMD_DISPATCH(bridge_words)(plan, bitmap(0), margin + begin, margin + end, bitmap(1));
    });
  }
  lattice.vertices =
      PHASELENS_SIMD_DISPATCH(number_words)(bitmap(is_bridged), words, words_.data(), keys_.data());
  const std::span corners(lattice.corners.data(), guide.size().area() * planned.corners());
  pool_.for_ranges(static_cast<int>(corners.size()), 2 * kGrain, [&](int begin, int end) {
    PHASELENS_SIMD_DISPATCH(number_corners)(words_.data(), corners.subspan(begin, end - begin));
  });
  pool_.for_ranges(lattice.vertices + 1, kGrain / 4, [&](int begin, int end) {
    for (int axis = 0; axis < planned.corners(); ++axis) {
      PHASELENS_SIMD_DISPATCH(link_vertices)(words_.data(), keys_.data(), plan.steps[axis], begin, end,
                                             lattice.along(axis));
    }
  });
}

}  // namespace phaselens
#endif
