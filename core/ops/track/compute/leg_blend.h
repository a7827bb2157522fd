#pragma once

#include <span>
#include <vector>

#include "core/base/track_sample.h"

namespace phaselens {

// One track from the two that were made between two anchors. Both run from the earlier anchor's frame to the
// later one's: `onward` starts at the first, and `backward` at the last. It passes through both anchors.
std::vector<TrackSample> blend_legs(std::span<const TrackSample> onward,
                                    std::span<const TrackSample> backward);

}  // namespace phaselens
