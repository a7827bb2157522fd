#include "core/media/picture_costs.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace phaselens {

Nanoseconds PictureCosts::next_picture(std::vector<Nanoseconds> times, bool is_draining) {
  const auto take_longest_held = [&] {
    const Nanoseconds longest = head_start_.back();
    head_start_.pop_back();
    return longest;
  };
  if (std::exchange(is_first_, false) && has_frame_threads_ && !times.empty()) {
    // The first picture's thread has worked for longest.
    head_start_ = std::move(times);
    std::ranges::sort(head_start_);
    return take_longest_held();
  }
  return std::reduce(times.begin(), times.end()) +
         (is_draining && !head_start_.empty() ? take_longest_held() : 0);
}

void PictureCosts::restart() {
  is_first_ = true;
  head_start_.clear();
}

}  // namespace phaselens
