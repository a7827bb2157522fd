#pragma once

#include "core/ops/track/compute/point_tracker.h"
#include "core/ops/track/compute/track_settings.h"
#include "cuda/runtime/device_frames.h"

namespace phaselens {

std::unique_ptr<PointTracker> make_device_tracker(const TrackSettings& settings, TimedDevice& device,
                                                  const DeviceFrames& frames);

}  // namespace phaselens
