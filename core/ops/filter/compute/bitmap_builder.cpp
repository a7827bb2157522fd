#include "core/ops/filter/compute/bitmap_builder.h"

#include <algorithm>
#include <bit>

#include <numeric>

#include "core/base/simd.h"
#include "core/ops/filter/compute/lattice_loops.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/ops/filter/compute/bitmap_builder.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Plain loops, built for each target for its vectors and its bit instructions.

HWY_BEFORE_NAMESPACE();
namespace phaselens::HWY_NAMESPACE {
namespace {

using Word = BitmapBuilder::Word;

// Nearly all are marked already, and a store would hold up the next loads, so it tests first: two at a time.
HWY_INLINE void mark_keys(const std::uint32_t* keys, const std::uint32_t* more, std::ptrdiff_t count,
                          std::uint32_t* bitmap) {
  const auto bit = [=](std::size_t key) { return bitmap[key / 32] >> key % 32; };
  HWY_UNROLL(4)
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    if (HWY_LIKELY(bit(keys[i]) & bit(more[i]) & 1)) continue;
    for (const std::uint32_t key : {keys[i], more[i]}) bitmap[key / 32] |= 1U << key % 32;
  }
}

// Until they are numbered, first corners hold keys.
void mark_rows(const LatticePlan& plan, const Raster& guide, int top, int bottom, int* first_corners,
               std::uint32_t* bitmap) {
  const int width = guide.layout.width;
  KeyRun<std::uint32_t> run;
  for (int y = top; y < bottom; ++y) {
    for (int x = 0; x < width; x += ShortRows::kLength) {
      run.find(plan, guide, {x, y, std::min(ShortRows::kLength, width - x)});
      std::copy_n(run.keys[0].data(), run.count, first_corners + Size{width, y}.area() + x);
      for (int corner = 0; corner <= plan.dimensions; corner += 2)
        mark_keys(run.keys[corner].data(), run.keys[corner + 1].data(), run.count, bitmap);
    }
  }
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

int count_bits(std::span<const std::uint32_t> words) {
  int count = 0;
  HWY_UNROLL(4)
  for (const std::uint32_t word : words) count += std::popcount(word);
  return count;
}

// Into the first bitmap. Gives the count of its bits.
int merge_words(std::uint32_t* bitmaps, std::ptrdiff_t words, int copies, int begin, int end) {
  for (int copy = 1; copy < copies; ++copy) {
    for (int i = begin; i < end; ++i) bitmaps[i] |= bitmaps[copy * words + i];
  }
  return count_bits({bitmaps + begin, bitmaps + end});
}

// Lists the keys of the vertices after the first `vertices`.
void number_words(const std::uint32_t* bitmap, int begin, int end, int vertices, Word* words,
                  std::uint32_t* keys) {
  for (int i = begin; i < end; ++i) {
    words[i] = {bitmap[i], vertices};
    for (std::uint32_t rest = bitmap[i]; rest != 0; rest &= rest - 1)
      keys[++vertices] = 32 * i + std::countr_zero(rest);
  }
}

HWY_INLINE int vertex_at(const Word* words, std::uint32_t key) {
  const Word word = words[key / 32];
  const std::uint32_t up_to_key = word.bits << (31 - key % 32);
  return (word.vertices_before + std::popcount(up_to_key)) & static_cast<std::int32_t>(up_to_key) >> 31;
}

void number_corners(const Word* words, std::span<int> corners) {
  for (int& corner : corners) corner = vertex_at(words, corner);
}

void link_vertices(const Word* words, const std::uint32_t* keys, std::uint32_t step, int begin, int end,
                   int* after) {
  for (int vertex = begin; vertex < end; ++vertex) after[vertex] = vertex_at(words, keys[vertex] + step);
}

}  // namespace
}  // namespace phaselens::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phaselens {
namespace {

constexpr int kGrain = 8192;
constexpr int kBandRows = 8;
// Each marking thread has a bitmap of its own. Merging more, or more words in all, would cost what they save.
constexpr int kMostMarkers = 8;
constexpr int kMostMarkedWords = 1 << 25;

}  // namespace

bool BitmapBuilder::suits(const PlannedLattice& planned) {
  return planned.key_limit <= std::clamp<LatticeKey>(256UL * planned.pixels, 1 << 22, 1 << 28);
}

int BitmapBuilder::mark(const Raster& guide, int words, int markers, Lattice& lattice) {
  const ScopedSpan span(recorder_, kLatticeInsert);
  const int height = guide.layout.height;
  std::atomic<int> next_row = 0;
  pool_.for_ranges(markers, 1, [&](int marker, int) {
    std::uint32_t* bitmap = &bitmaps_[Size{words, marker}.area()];
    std::fill_n(bitmap, words, 0);
    for (int top = 0; (top = next_row.fetch_add(kBandRows)) < height;)
      PHASELENS_SIMD_DISPATCH(mark_rows)(lattice.plan, guide, top, std::min(top + kBandRows, height),
                                         lattice.first_corners.data(), bitmap);
  });
  std::atomic<int> marked = 0;
  pool_.for_ranges(words, 4 * kGrain, [&](int begin, int end) {
    marked += PHASELENS_SIMD_DISPATCH(merge_words)(bitmaps_.data(), words, markers, begin, end);
  });
  return marked;
}

std::span<const std::uint32_t> BitmapBuilder::add_bridges(const LatticePlan& plan, int words) {
  const std::span<const std::uint32_t> corners(bitmaps_.data(), words);
  const std::span bridged(&bitmaps_[words], words);
  // Few pictures reach the ends of their levels. No key lies within a step of the bitmap's ends.
  const auto is_marked = [](std::uint32_t word) { return word != 0; };
  const auto margin = static_cast<int>(plan.steps[0] / 32 + 1);
  const auto first = static_cast<int>(std::ranges::find_if(corners, is_marked) - corners.begin());
  const auto last =
      static_cast<int>(corners.rend() - std::find_if(corners.rbegin(), corners.rend(), is_marked));
  const int start = std::max(margin, first - margin);
  const int stop = std::min(words - margin - 1, last + margin);
  std::ranges::fill(bridged.first(start), 0);
  std::ranges::fill(bridged.subspan(stop), 0);
  pool_.for_ranges(stop - start, kGrain, [&](int begin, int end) {
    PHASELENS_SIMD_DISPATCH(bridge_words)(plan, corners.data(), start + begin, start + end, bridged.data());
  });
  return bridged;
}

void BitmapBuilder::build(const PlannedLattice& planned, const Raster& guide, Lattice& lattice) {
  const auto words = static_cast<int>(planned.key_limit / 32 + 3);
  const std::size_t room = std::bit_ceil<std::size_t>(words);
  const int markers = std::min({pool_.threads(), kMostMarkers, kMostMarkedWords / words});
  bitmaps_.reserve(std::max(markers, 2) * room, recorder_);
  words_.reserve(room, recorder_);
  const int marked = mark(guide, words, markers, lattice);

  std::span<const std::uint32_t> bitmap(bitmaps_.data(), words);
  std::vector<int> vertices_before(divide_up(words, kGrain) + 1);
  {
    const ScopedSpan span(recorder_, kLatticeLink);
    if (marked <= planned.plan.most_bridged) bitmap = add_bridges(planned.plan, words);
    pool_.for_ranges(words, kGrain, [&](int begin, int end) {
      vertices_before[begin / kGrain + 1] =
          PHASELENS_SIMD_DISPATCH(count_bits)(bitmap.subspan(begin, end - begin));
    });
    std::partial_sum(vertices_before.begin(), vertices_before.end(), vertices_before.begin());
  }
  lattice.vertices = vertices_before.back();
  lattice.pitch = lattice.vertices + 1;
  reserve_for_vertices(keys_, lattice.pitch, 1, planned.pixels, recorder_);
  reserve_for_vertices(lattice.links, lattice.pitch, planned.corners(), planned.pixels, recorder_);

  const ScopedSpan span(recorder_, kLatticeLink);
  pool_.for_ranges(words, kGrain, [&](int begin, int end) {
    PHASELENS_SIMD_DISPATCH(number_words)(bitmap.data(), begin, end, vertices_before[begin / kGrain],
                                          words_.data(), keys_.data());
  });
  pool_.for_ranges(planned.pixels, kGrain, [&](int begin, int end) {
    PHASELENS_SIMD_DISPATCH(number_corners)(words_.data(),
                                            std::span(&lattice.first_corners[begin], end - begin));
  });
  pool_.for_ranges(lattice.pitch, kGrain / 4, [&](int begin, int end) {
    for (int axis = 0; axis < planned.corners(); ++axis) {
      PHASELENS_SIMD_DISPATCH(link_vertices)(words_.data(), keys_.data(), planned.plan.steps[axis], begin,
                                             end, lattice.after(axis));
    }
  });
}

}  // namespace phaselens
#endif
