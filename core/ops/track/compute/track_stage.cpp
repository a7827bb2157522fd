#include "core/ops/track/compute/track_stage.h"

#include <algorithm>

#include "core/base/track_edits.h"
#include "core/ops/track/compute/leg_blend.h"

namespace phaselens {

TrackStage::TrackStage(std::span<const Query> queries, FrameRange frames, const TrackSettings& settings,
                       Sink sink, SeedFollower* follower)
    : settings_(settings), sink_(std::move(sink)), follower_(follower) {
  for (std::size_t i = 0; i < queries.size(); ++i) add_legs(static_cast<int>(i), queries[i], frames);
  std::ranges::stable_sort(forward_, std::less(), [](const Leg& leg) { return leg.anchor.frame; });
  std::ranges::stable_sort(backward_, std::greater(), [](const Leg& leg) { return leg.anchor.frame; });
}

void TrackStage::add_legs(int index, const Query& query, FrameRange frames) {
  const std::vector<Anchor> anchors = anchors_of(query);
  // An anchor's own frame is reported by its forward leg.
  if (const FrameRange earlier{frames.begin, anchors.front().frame}; earlier.count() > 0)
    backward_.push_back({index, anchors.front(), earlier});
  for (std::size_t i = 0; i + 1 < anchors.size(); ++i) {
    const Anchor& first = anchors[i];
    const Anchor& last = anchors[i + 1];
    if (last.frame - first.frame <= 1) {
      forward_.push_back({index, first, {first.frame, last.frame}});
      continue;
    }
    // Each goes on to the other's anchor, where its miss tells how far to trust it.
    const int gap = static_cast<int>(gaps_.size());
    gaps_.emplace_back();
    forward_.push_back({index, first, {first.frame, last.frame + 1}, gap});
    backward_.push_back({index, last, {first.frame, last.frame + 1}, gap});
  }
  forward_.push_back({index, anchors.back(), {anchors.back().frame, frames.end}});
}

void TrackStage::take(const Leg& leg, int frame, const TrackSample& sample) {
  if (!leg.frames.contains(frame)) return;
  if (leg.gap < 0) {
    sink_(leg.query, frame, sample);
    return;
  }
  Gap& gap = gaps_[leg.gap];
  const int length = leg.frames.count();
  std::vector<TrackSample>& found = pass_.direction == Direction::forward ? gap.onward : gap.backward;
  found.resize(length);
  found[frame - leg.frames.begin] = sample;
  if (++gap.samples < 2 * length) return;
  const std::vector<TrackSample> blended = blend_legs(gap.onward, gap.backward);
  gap = {};
  for (int i = 0; i + 1 < length; ++i) sink_(leg.query, leg.frames.begin + i, blended[i]);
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
    take(legs(pass_.direction)[seed], of_frame, sample);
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
