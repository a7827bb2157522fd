#include "core/ops/track/compute/track_stage.h"

#include <algorithm>

namespace phaselens {

TrackStage::TrackStage(std::span<const Query> queries, FrameRange frames, const TrackSettings& settings,
                       Sink sink, SeedFollower* follower)
    : settings_(settings), sink_(std::move(sink)), follower_(follower) {
  for (std::size_t i = 0; i < queries.size(); ++i) add_legs(static_cast<int>(i), queries[i], frames);
  std::ranges::stable_sort(forward_, std::less(), [](const Leg& leg) { return leg.anchor.frame; });
  std::ranges::stable_sort(backward_, std::greater(), [](const Leg& leg) { return leg.anchor.frame; });
}

void TrackStage::add_legs(int index, const Query& query, FrameRange frames) {
  std::vector<Anchor> anchors = query.corrections;
  anchors.push_back(query.at);
  std::ranges::sort(anchors, {}, &Anchor::frame);
  for (std::size_t i = 0; i < anchors.size(); ++i) {
    const Anchor& anchor = anchors[i];
    if (anchor.frame >= query.at.frame) {
      const int end = i + 1 < anchors.size() ? anchors[i + 1].frame : frames.end;
      forward_.push_back({index, anchor, {anchor.frame, end}});
    }
    if (anchor.frame <= query.at.frame) {
      // The query's own frame belongs to its forward leg.
      const FrameRange earlier{i > 0 ? anchors[i - 1].frame + 1 : frames.begin,
                               std::min(anchor.frame + 1, query.at.frame)};
      if (earlier.count() > 0) backward_.push_back({index, anchor, earlier});
    }
  }
}

FrameRange TrackStage::needs(Direction direction) const {
  FrameRange frames;
  for (const Leg& leg : legs(direction)) {
    frames = hull(hull(frames, leg.frames), {leg.anchor.frame, leg.anchor.frame + 1});
  }
  return frames;
}

void TrackStage::begin_pass(Backend& backend, const Pass& pass, Size picture) {
  pass_ = pass;
  started_ = 0;
  is_tracking_ = false;
  std::vector<TrackSeed> seeds;
  for (const Leg& leg : legs(pass.direction)) {
    seeds.push_back({leg.anchor.x, leg.anchor.y, pass.step_of(leg.anchor.frame)});
  }
  if (seeds.empty()) return;
  if (follower_ != nullptr) {
    follower_->begin_pass(backend, pass, picture, seeds);
    return;
  }
  if (!tracker_) tracker_ = backend.make<PointTracker>(settings_);
  is_tracking_ = true;
  tracker_->begin_pass(picture, seeds);
}

void TrackStage::launch(const Frame& frame, int step) {
  const std::vector<Leg>& all = legs(pass_.direction);
  while (started_ < std::ssize(all) && pass_.step_of(all[started_].anchor.frame) <= step) ++started_;
  if (is_tracking_) tracker_->launch(frame, step, started_);
  if (follower_ != nullptr && started_ > 0) follower_->launch(frame);
}

void TrackStage::collect(const Frame& frame, int step) {
  const auto keep = [this](int seed, int of_frame, const TrackSample& sample) {
    const Leg& leg = legs(pass_.direction)[seed];
    if (leg.frames.contains(of_frame)) sink_(leg.query, of_frame, sample);
  };
  if (follower_ != nullptr && started_ > 0) follower_->collect(frame, step, started_, keep);
  if (!is_tracking_) return;
  const std::span<const TrackSample> samples = tracker_->samples();
  for (int i = 0; i < std::ssize(samples); ++i) keep(i, frame.index, samples[i]);
}

void TrackStage::end_run() noexcept {
  tracker_.reset();
  if (follower_ != nullptr) follower_->end_run();
}

std::vector<Track> track_queries(FrameSource& source, Backend& backend, std::span<const Query> queries,
                                 FrameRange frames, const TrackSettings& settings, const RunOptions& options,
                                 Recorder& recorder, const PipelineParams& params) {
  std::vector<Track> tracks = empty_tracks(queries.size(), frames);
  TrackStage stage(queries, frames, settings, [&](int query, int frame, const TrackSample& sample) {
    tracks[query].set(frame, sample);
  });
  run_pipeline(source, backend, std::array<Stage*, 1>{&stage}, options, recorder, params);
  return tracks;
}

}  // namespace phaselens
