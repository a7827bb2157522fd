#pragma once

#include <memory>

#include "core/base/thread_pool.h"
#include "core/ops/track/compute/point_tracker.h"
#include "core/ops/track/compute/track_settings.h"
#include "core/profile/recorder.h"

namespace phaselens {

std::unique_ptr<PointTracker> make_cpu_tracker(const TrackSettings& settings, ThreadPool& pool,
                                               Recorder& recorder);

}  // namespace phaselens
