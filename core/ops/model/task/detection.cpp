#include "core/ops/model/task/detection.h"

#include <algorithm>

namespace phaselens {
namespace {

// As in Ultralytics' own code. It also bounds the work on a network that finds something everywhere.
constexpr std::size_t kMostKept = 300;

float area_of(const Detection& box) { return (box.right - box.left) * (box.bottom - box.top); }

bool overlap_by_more(const Detection& a, const Detection& b, float overlap) {
  const float shared = std::max(std::min(a.right, b.right) - std::max(a.left, b.left), 0.0F) *
                       std::max(std::min(a.bottom, b.bottom) - std::max(a.top, b.top), 0.0F);
  return shared > overlap * (area_of(a) + area_of(b) - shared);
}

}  // namespace

std::vector<Detection> suppress_overlaps(const std::vector<Detection>& boxes, float overlap) {
  std::vector<Detection> kept;
  for (const Detection& box : boxes) {
    const auto hides_it = [&](const Detection& better) {
      return better.class_index == box.class_index && overlap_by_more(better, box, overlap);
    };
    if (std::ranges::none_of(kept, hides_it)) kept.push_back(box);
    if (kept.size() == kMostKept) break;
  }
  return kept;
}

}  // namespace phaselens
