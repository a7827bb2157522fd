#pragma once

#include "core/ops/preprocess/task/picture_input.h"
#include "core/ops/track/compute/track_stage.h"

namespace phaselens {

// Tracks points with a network in TAP-Net's or TAPIR's form. This is what its two kinds share.
class ModelTracker : public SeedFollower {
 public:
  // Whether it takes pictures and gives tracks.
  static bool fits(const ModelFile& model);

  void begin_pass(Backend& backend, const Pass& pass, Size picture, std::span<const TrackSeed> seeds) final;
  void launch(const Frame& frame) final { feed_.launch(frame); }
  void end_run() noexcept override { feed_.end(); }

 protected:
  // A place in the network's own picture, on one of the frames that it is given.
  struct ModelQuery {
    float frame = 0;
    float y = 0;
    float x = 0;
  };

  ModelTracker(ModelFile file, const NetworkHost& host);

  // How many queries each run takes: as many as the graph fixes, or else the chunk or the notes' count.
  int count_points(const Port& queries, int chunk) const;

  // The network is open. This begins the feed.
  virtual void begin(Backend& backend) = 0;

  const ModelFile& model() const { return network_.model(); }
  ModelQuery query_at(float x, float y, int frame) const;
  // As [1, points, 3], filled up with copies of the first.
  static Tensor pad_queries(std::span<const ModelQuery> queries, int points);
  // The outputs that samples_of needs.
  std::vector<std::size_t> sample_outputs() const;
  // The samples in the picture's pixels, point by point and then frame by frame.
  std::vector<TrackSample> samples_of(std::span<const Tensor> outputs, int points, int frames) const;

  Network network_;
  std::size_t video_input_;
  PictureInput video_;
  Size size_;
  PictureFeed feed_;
  Size picture_;
  Pass pass_;
  std::vector<TrackSeed> seeds_;

 private:
  std::size_t tracks_;
  std::optional<std::size_t> occlusion_;
  std::optional<std::size_t> expected_distance_;
};

// By name, or else by shape.
std::optional<std::size_t> find_video_input(const ModelFile& model);
std::optional<std::size_t> find_query_input(const ModelFile& model);

// One graph, which takes a video and queries.
std::unique_ptr<ModelTracker> make_offline_tracker(ModelFile model, const NetworkHost& host, int chunk);
// A graph that steps one frame on, and beside it one that encodes queries.
std::unique_ptr<ModelTracker> make_online_tracker(ModelFile model, const NetworkHost& host, int chunk);

// Whichever of the two the track settings' model is. Throws Error if it is neither.
std::unique_ptr<ModelTracker> make_model_tracker(const Settings& track, const ClipInfo& clip,
                                                 const NetworkHost& host);

}  // namespace phaselens
