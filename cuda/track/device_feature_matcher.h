#pragma once

#include "core/ops/track/compute/features/feature_map.h"
#include "core/ops/track/compute/track_settings.h"
#include "cuda/runtime/per_step.h"

namespace phaselens {

// What the `features` method adds to each step of the robust tracker.
class DeviceFeatureMatcher {
 public:
  // The robust tracker's memory. Points before `placed` have just moved, and those up to `started` are new.
  struct Points {
    portable::Layout layout;
    DeviceMemory seeds;
    DeviceMemory states;
    DeviceMemory samples;
    int placed = 0;
    int started = 0;
    int all = 0;
  };

  DeviceFeatureMatcher(const TrackSettings& settings, TimedDevice& device);

  void upload(const FeatureMap& map);
  void match(const Points& points);

 private:
  using Grid = portable::FeatureGrid;

  TrackSettings settings_;
  TimedDevice& device_;
  Kernel<DeviceMemory, Grid, portable::Layout, DeviceMemory, int, DeviceMemory> describe_;
  Kernel<DeviceMemory, Grid, DeviceMemory, int, int, DeviceMemory> cost_volume_;
  Kernel<DeviceMemory, Grid, portable::Layout, DeviceMemory, int, DeviceMemory> soft_argmax_;
  Grid grid_{};
  PerStep<Buffer> staged_;
  Buffer map_;
  Buffer queries_;
  Buffer volumes_;
};

}  // namespace phaselens
