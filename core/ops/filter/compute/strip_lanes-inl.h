// Moves a row of floats to and from vectors whose lanes are equal strips of it, side by side.

#if defined(PHASELENS_STRIP_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PHASELENS_STRIP_LANES_INL
#undef PHASELENS_STRIP_LANES_INL
#else
#define PHASELENS_STRIP_LANES_INL
#endif

#include "core/ops/filter/compute/vector_blocks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace phaselens::HWY_NAMESPACE::strips {

namespace hn = hwy::HWY_NAMESPACE;

// For x from `begin` to `end`, lane i of the aligned vector at vector_at(x) gets row[i * strip + x].
template <class D, class VectorAt>
HWY_INLINE void split([[maybe_unused]] D d, const float* row, std::ptrdiff_t strip, int begin, int end,
                      const VectorAt& vector_at) {
  int x = begin;
#if HWY_TARGET != HWY_SCALAR
  for (; x + 4 <= end; x += 4) {
    blocks::transpose(
        d, [&](int i) HWY_ATTR { return blocks::load(d, row + i * strip + x, 4 * strip); },
        [&](int i, hn::Vec<D> vector) HWY_ATTR { hn::Store(vector, d, vector_at(x + i)); });
  }
#endif
  for (; x < end; ++x) {
    for (std::ptrdiff_t lane = 0; lane < std::ptrdiff_t{hn::MaxLanes(D())}; ++lane)
      vector_at(x)[lane] = row[lane * strip + x];
  }
}

// The other way, for whole strips.
template <class D, class VectorAt>
HWY_INLINE void join([[maybe_unused]] D d, const VectorAt& vector_at, std::ptrdiff_t strip, float* row) {
  int x = 0;
#if HWY_TARGET != HWY_SCALAR
  for (; x + 4 <= strip; x += 4) {
    blocks::transpose(
        d, [&](int i) HWY_ATTR { return hn::Load(d, vector_at(x + i)); },
        [&](int i, hn::Vec<D> vector) HWY_ATTR { blocks::store(vector, d, row + i * strip + x, 4 * strip); });
  }
#endif
  for (; x < strip; ++x) {
    for (std::ptrdiff_t lane = 0; lane < std::ptrdiff_t{hn::MaxLanes(D())}; ++lane)
      row[lane * strip + x] = vector_at(x)[lane];
  }
}

}  // namespace phaselens::HWY_NAMESPACE::strips
HWY_AFTER_NAMESPACE();

#endif
