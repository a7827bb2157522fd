// Vectors whose blocks of 16 bytes lie apart in memory. Highway's scalar target has no blocks.

#if defined(PHASELENS_VECTOR_BLOCKS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PHASELENS_VECTOR_BLOCKS_INL
#undef PHASELENS_VECTOR_BLOCKS_INL
#else
#define PHASELENS_VECTOR_BLOCKS_INL
#endif

#include <hwy/highway.h>

#include <cstddef>

#if HWY_TARGET != HWY_SCALAR
HWY_BEFORE_NAMESPACE();
namespace phaselens::HWY_NAMESPACE::blocks {

namespace hn = hwy::HWY_NAMESPACE;

template <class D>
constexpr std::ptrdiff_t kCount = hn::MaxLanes(D()) * sizeof(hn::TFromD<D>) / 16;

// Block i is at block_at(i).
template <int kFirst = 0, class D, class BlockAt>
HWY_INLINE hn::Vec<D> load(D d, const BlockAt& block_at) {
  if constexpr (kCount<D> == 1) {
    return hn::LoadU(d, block_at(kFirst));
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load<kFirst + kCount<D> / 2>(half, block_at), load<kFirst>(half, block_at));
  }
}

// Each block is `pitch` items after the one before.
template <class D>
HWY_INLINE hn::Vec<D> load(D d, const hn::TFromD<D>* at, std::ptrdiff_t pitch) {
  return load(d, [=](int block) { return at + block * pitch; });
}

// Where blocks overlap, the later one stays.
template <class D>
HWY_INLINE void store(hn::Vec<D> vector, D d, hn::TFromD<D>* at, std::ptrdiff_t pitch) {
  if constexpr (kCount<D> == 1) {
    hn::StoreU(vector, d, at);
  } else {
    const hn::Half<D> half;
    store(hn::LowerHalf(half, vector), half, at, pitch);
    store(hn::UpperHalf(half, vector), half, at + kCount<D> / 2 * pitch, pitch);
  }
}

// Takes four vectors of floats from from(i), transposes them block by block, and calls to(i, vector).
template <class D, class From, class To>
HWY_INLINE void transpose(D d, const From& from, const To& to) {
  const auto even_low = hn::InterleaveLower(d, from(0), from(2));
  const auto even_high = hn::InterleaveUpper(d, from(0), from(2));
  const auto odd_low = hn::InterleaveLower(d, from(1), from(3));
  const auto odd_high = hn::InterleaveUpper(d, from(1), from(3));
  to(0, hn::InterleaveLower(d, even_low, odd_low));
  to(1, hn::InterleaveUpper(d, even_low, odd_low));
  to(2, hn::InterleaveLower(d, even_high, odd_high));
  to(3, hn::InterleaveUpper(d, even_high, odd_high));
}

}  // namespace phaselens::HWY_NAMESPACE::blocks
HWY_AFTER_NAMESPACE();
#endif

#endif
