#pragma once

#include "core/ops/preprocess/task/picture_input.h"
#include "core/ops/track/compute/features/feature_follower.h"
#include "core/ops/track/task/feature_cache.h"
#include "core/run/operator.h"

namespace phaselens {

// The `features` method, with a network's features of each frame.
class Backbone final : public FeatureFollower {
 public:
  // Throws Error if the network is missing, or takes no picture.
  Backbone(const Settings& settings, const TaskContext& context);

  void begin_pass(Backend& backend, const Pass& pass, Size picture,
                  std::span<const TrackSeed> seeds) override;
  void end_run() noexcept override;

  StageReport report() const;

 private:
  const ModelFile& model() const { return network_.model(); }
  std::shared_ptr<const FeatureMap> features_of(const Frame& frame) override;
  std::shared_ptr<const FeatureMap> run_network(const Frame& frame);
  std::shared_ptr<const FeatureMap> read_features(const Tensor& output) const;

  Recorder& recorder_;
  Network network_;
  PictureInput input_;
  std::size_t output_;
  PictureFeed feed_;
  Backend* backend_ = nullptr;
  FeatureCache& cache_;
  FeatureCache::Source source_;
  FrameRange frames_;
  std::size_t budget_;
  // What earlier runs left. Repeats do not use each other's, so that all cost the same.
  std::optional<FeatureCache::Frames> kept_;
  std::set<int> frames_from_cache_;
  portable::FeatureGrid grid_{};
};

}  // namespace phaselens
