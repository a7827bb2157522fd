#include "core/base/track_measures.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace phaselens {

LengthScale LengthScale::from_known(const Anchor& from, const Anchor& to, double pixel_aspect, double length,
                                    std::string unit) {
  const double per_y = length / std::hypot((to.x - from.x) * pixel_aspect, to.y - from.y);
  return {per_y * pixel_aspect, per_y, std::move(unit)};
}

double LengthScale::between(const TrackSample& from, const TrackSample& to) const {
  return std::hypot((to.x - from.x) * per_x, (to.y - from.y) * per_y);
}

Travel TrackGauge::travel(const Track& track, FrameRange frames) const {
  Travel total;
  for (int frame = frames.begin + 1; frame < std::min(frames.end, track.frames().end); ++frame) {
    const TrackSample* from = visible_at(track, frame - 1);
    const TrackSample* to = visible_at(track, frame);
    if (from == nullptr || to == nullptr) continue;
    total.length += scale.between(*from, *to);
    if (seconds_at) total.seconds += seconds_at(frame) - seconds_at(frame - 1);
    ++total.steps;
  }
  return total;
}

std::optional<double> TrackGauge::speed(const Track& track, int frame) const {
  if (!seconds_at || visible_at(track, frame) == nullptr) return std::nullopt;
  const int before = visible_at(track, frame - 1) != nullptr ? frame - 1 : frame;
  const int after = visible_at(track, frame + 1) != nullptr ? frame + 1 : frame;
  return Travel{scale.between(*track.at(before), *track.at(after)), seconds_at(after) - seconds_at(before)}
      .speed();
}

std::optional<double> TrackGauge::distance(const Track& one, const Track& other, int frame) const {
  const TrackSample* from = visible_at(one, frame);
  const TrackSample* to = visible_at(other, frame);
  return from != nullptr && to != nullptr ? std::optional(scale.between(*from, *to)) : std::nullopt;
}

std::string format_measure(double value) {
  const double magnitude = value == 0 ? 3 : std::floor(std::log10(std::abs(value)));
  return fmt::format("{:.{}f}", value, static_cast<int>(std::clamp(3 - magnitude, 0.0, 9.0)));
}

const TrackSample* visible_at(const Track& track, int frame) {
  const TrackSample* sample = track.at(frame);
  return sample != nullptr && sample->visible != 0 ? sample : nullptr;
}

}  // namespace phaselens
