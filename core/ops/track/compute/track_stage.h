#pragma once

#include <functional>

#include "core/base/tracks.h"
#include "core/ops/track/compute/point_tracker.h"
#include "core/pipeline/pipeline.h"

namespace phaselens {

// Stands in for the backend's PointTracker. Unlike that, it may hand a frame's samples over on a later step.
class SeedFollower {
 public:
  using Sink = std::function<void(int seed, int frame, const TrackSample& sample)>;

  virtual ~SeedFollower() = default;

  // Seeds are sorted by first_step.
  virtual void begin_pass(Backend& backend, const Pass& pass, Size picture,
                          std::span<const TrackSeed> seeds) = 0;
  // Both are called on every step from the first seed's on, with the number of seeds that have started.
  virtual void launch(const Frame& frame) = 0;
  virtual void collect(const Frame& frame, int step, int started, const Sink& sink) = 0;
  virtual void end_run() noexcept = 0;
};

// Tracks queries forwards and backwards from their frames, through a range that holds all their anchors.
// Between two anchors of a query it tracks from both, and blends the two.
class TrackStage final : public Stage {
 public:
  // Gets each sample once, on the driving thread. `query` is an index into the queries.
  using Sink = std::function<void(int query, int frame, const TrackSample& sample)>;

  // A follower must outlive it.
  TrackStage(std::span<const Query> queries, FrameRange frames, const TrackSettings& settings, Sink sink,
             SeedFollower* follower = nullptr);

  FrameRange needs(Direction direction) const override;
  void begin_pass(Backend& backend, const Pass& pass, Size picture) override;
  bool uses_color() const override {
    return follower_ != nullptr || (is_tracking_ && tracker_->uses_color());
  }
  bool uses_planes() const override { return !forward_.empty() || !backward_.empty(); }
  bool takes_any_size() const override { return !uses_planes(); }
  bool overlaps_steps() const override { return follower_ == nullptr; }
  void launch(const Frame& frame, int step) override;
  void collect(const Frame& frame, int step) override;
  void end_run() noexcept override;

 private:
  // The frames that are tracked from one anchor in one direction.
  struct Leg {
    int query = 0;
    Anchor anchor;
    FrameRange frames;
    int gap = -1;  // the one that it crosses, if it leads to another anchor
  };

  // What the legs between two anchors have found so far.
  struct Gap {
    std::vector<TrackSample> onward;
    std::vector<TrackSample> backward;
    int samples = 0;
  };

  void add_legs(int index, const Query& query, FrameRange frames);
  void take(const Leg& leg, int frame, const TrackSample& sample);
  const std::vector<Leg>& legs(Direction direction) const {
    return direction == Direction::forward ? forward_ : backward_;
  }

  TrackSettings settings_;
  Sink sink_;
  SeedFollower* follower_;
  std::vector<Leg> forward_;
  std::vector<Leg> backward_;
  std::vector<Gap> gaps_;
  Pass pass_;
  std::unique_ptr<PointTracker> tracker_;
  bool is_tracking_ = false;  // with the tracker, in this pass
  int started_ = 0;
};

// Tracks the queries through `frames` in a run of their own. The result is in their order.
std::vector<Track> track_queries(FrameSource& source, Backend& backend, std::span<const Query> queries,
                                 FrameRange frames, const TrackSettings& settings, const RunOptions& options,
                                 Recorder& recorder, const PipelineParams& params = {});

}  // namespace phaselens
