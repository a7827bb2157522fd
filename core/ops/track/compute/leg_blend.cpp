#include "core/ops/track/compute/leg_blend.h"

#include <cmath>

namespace phaselens {
namespace {

// In pixels: about what a leg misses by when nothing has gone wrong.
constexpr double kUsualMiss = 1;

struct WeightedSum {
  double x = 0;
  double y = 0;
  double confidence = 0;
  double weight = 0;

  // A leg's error is taken to grow like a random walk, until it is the miss at the other anchor. So the
  // sample is moved by its share of that miss, and counts by the inverse of its variance.
  void add(const TrackSample& sample, double share, const TrackSample& arrival, const TrackSample& anchor) {
    if (sample.visible == 0) return;
    const double miss_x = anchor.x - arrival.x;
    const double miss_y = anchor.y - arrival.y;
    const double own = 1 / (share * (kUsualMiss * kUsualMiss + miss_x * miss_x + miss_y * miss_y));
    // Where a lost point ends up says nothing of its drift before.
    const double shift = arrival.visible != 0 ? share : 0;
    x += own * (sample.x + shift * miss_x);
    y += own * (sample.y + shift * miss_y);
    confidence += own * sample.confidence;
    weight += own;
  }

  TrackSample mean() const {
    if (!(weight > 0)) return {};
    return {static_cast<float>(x / weight), static_cast<float>(y / weight),
            static_cast<float>(confidence / weight), 1};
  }
};

// Hidden samples go on the straight line between the sightings around them.
void bridge_hidden(std::vector<TrackSample>& track) {
  for (std::size_t seen = 0, next = 1; next < track.size(); ++next) {
    if (track[next].visible == 0) continue;
    for (std::size_t i = seen + 1; i < next; ++i) {
      const float share = static_cast<float>(i - seen) / static_cast<float>(next - seen);
      track[i] = {std::lerp(track[seen].x, track[next].x, share),
                  std::lerp(track[seen].y, track[next].y, share)};
    }
    seen = next;
  }
}

}  // namespace

std::vector<TrackSample> blend_legs(std::span<const TrackSample> onward,
                                    std::span<const TrackSample> backward) {
  std::vector<TrackSample> track(onward.size());
  track.front() = onward.front();
  track.back() = backward.back();
  for (std::size_t i = 1; i + 1 < track.size(); ++i) {
    const double share = static_cast<double>(i) / static_cast<double>(track.size() - 1);
    WeightedSum sum;
    sum.add(onward[i], share, onward.back(), track.back());
    sum.add(backward[i], 1 - share, backward.front(), track.front());
    track[i] = sum.mean();
  }
  bridge_hidden(track);
  return track;
}

}  // namespace phaselens
