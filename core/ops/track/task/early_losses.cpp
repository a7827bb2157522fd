#include "core/ops/track/task/early_losses.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"

namespace phaselens {
namespace {

constexpr int kFirstFrames = 20;
constexpr int kFewestSamples = 5;
constexpr std::string_view kAdvice = "On an animal or a person, the features method holds more.";

}  // namespace

void EarlyLosses::add(int query, int frame, const TrackSample& sample) {
  const int age = frame - queries_[query].at.frame;
  // No method keeps a point that has left the picture.
  const bool is_inside =
      sample.x >= 0 && sample.y >= 0 && sample.x <= picture_.width && sample.y <= picture_.height;
  if (age < 1 || age > kFirstFrames || !is_inside) return;
  ++counts_[query].samples;
  counts_[query].lost += sample.confidence < kWeakConfidence;
}

std::string EarlyLosses::warning() const {
  const auto lost = std::ranges::count_if(counts_, [](const Count& count) {
    return count.samples >= kFewestSamples && 2 * count.lost > count.samples;
  });
  if (2 * lost <= std::ssize(counts_)) return {};
  return fmt::format("The robust method lost, or was unsure of, {} of {} within {} frames. {}", lost,
                     counted(std::ssize(counts_), "point"), kFirstFrames, kAdvice);
}

bool tells_of_early_losses(std::string_view message) { return message.ends_with(kAdvice); }

}  // namespace phaselens
