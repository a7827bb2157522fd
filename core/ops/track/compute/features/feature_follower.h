#pragma once

#include "core/ops/track/compute/features/feature_map.h"
#include "core/ops/track/compute/track_stage.h"

namespace phaselens {

// Runs the `features` method. A subclass says where the features come from.
class FeatureFollower : public SeedFollower {
 public:
  explicit FeatureFollower(const TrackSettings& settings) : settings_(settings) {}

  void begin_pass(Backend& backend, const Pass& pass, Size picture,
                  std::span<const TrackSeed> seeds) override;
  void launch(const Frame& frame) final;
  void collect(const Frame& frame, int step, int started, const Sink& sink) final;
  void end_run() noexcept override { tracker_.reset(); }

 private:
  // Of the frame that is being launched. All frames have the same grid.
  virtual std::shared_ptr<const FeatureMap> features_of(const Frame& frame) = 0;

  TrackSettings settings_;
  Pass pass_;
  std::vector<TrackSeed> seeds_;
  std::unique_ptr<PointTracker> tracker_;
};

}  // namespace phaselens
