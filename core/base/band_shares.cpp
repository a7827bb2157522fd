#include "core/base/band_shares.h"

#include <algorithm>

#include "core/base/image.h"

namespace phaselens {

int BandShares::deal(int count, int unit) {
  const int units = divide_up(count, unit);
  const int shares = std::min(pool_.threads(), units);
  left_.resize(shares);
  for (int i = 0; i < shares; ++i) left_[i] = {units * i / shares, units * (i + 1) / shares};
  return shares;
}

std::optional<BandShares::Units> BandShares::take(int thread) {
  const std::scoped_lock lock(mutex_);
  if (Units& own = left_[thread]; own.count() > 0) {
    const int count = left_.size() == 1 ? own.count() : divide_up(own.count(), 2);
    own.begin += count;
    return Units{own.begin - count, own.begin};
  }
  Units& other = *std::ranges::max_element(left_, {}, &Units::count);
  if (other.count() == 0) return std::nullopt;
  const int count = divide_up(other.count(), 2);
  other.end -= count;
  return Units{other.end, other.end + count};
}

}  // namespace phaselens
