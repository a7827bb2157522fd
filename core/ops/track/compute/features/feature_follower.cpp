#include "core/ops/track/compute/features/feature_follower.h"

#include <algorithm>

namespace phaselens {

void FeatureFollower::begin_pass(Backend& backend, const Pass& pass, Size picture,
                                 std::span<const TrackSeed> seeds) {
  pass_ = pass;
  seeds_.assign(seeds.begin(), seeds.end());
  if (!tracker_) tracker_ = backend.make<PointTracker>(settings_);
  tracker_->begin_pass(picture, seeds);
}

void FeatureFollower::launch(const Frame& frame) {
  const int step = pass_.step_of(frame.index);
  const auto started = std::ranges::upper_bound(seeds_, step, {}, &TrackSeed::first_step) - seeds_.begin();
  const std::shared_ptr<const FeatureMap> features = features_of(frame);
  tracker_->use_features(*features);
  tracker_->launch(frame, step, static_cast<int>(started));
}

void FeatureFollower::collect(const Frame& frame, int /*step*/, int /*started*/, const Sink& sink) {
  const std::span<const TrackSample> samples = tracker_->samples();
  for (int i = 0; i < std::ssize(samples); ++i) sink(i, frame.index, samples[i]);
}

}  // namespace phaselens
