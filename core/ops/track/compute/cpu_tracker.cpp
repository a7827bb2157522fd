#include "core/ops/track/compute/cpu_tracker.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/ops/track/compute/features/steps.h"
#include "core/ops/track/compute/lucas_kanade.h"
#include "core/ops/track/compute/robust/steps.h"
#include "core/ops/track/track.h"

namespace phaselens {
namespace {

const Activity kAllocate{Phase::setup, "track", "allocate"};
const Activity kBuildPyramid{Phase::kernel, "track", "build_pyramid"};
const Activity kTrackFast{Phase::kernel, "track", "track_fast"};
const Activity kFollowSupports{Phase::kernel, "track", "follow_supports"};
const Activity kFitLayers{Phase::kernel, "track", "fit_layers"};
const Activity kResetPoints{Phase::host, "track", "reset points"};
const Activity kTrackRobust{Phase::kernel, "track", "track_robust"};
const Activity kDescribeQueries{Phase::kernel, "track", "describe_queries"};
const Activity kCostVolume{Phase::kernel, "track", "cost_volume"};
const Activity kSoftArgmax{Phase::kernel, "track", "soft_argmax"};

// What all methods keep: two pyramids, the seeds and the latest samples.
class CpuTracker : public PointTracker {
 public:
  CpuTracker(const TrackSettings& settings, ThreadPool& pool, Recorder& recorder)
      : settings_(settings), pool_(pool), recorder_(recorder) {}

  void begin_pass(Size picture, std::span<const TrackSeed> seeds) final {
    // A later pass reuses the memory.
    const bool grows = picture != picture_ || seeds.size() > seeds_.capacity();
    const ScopedSpan span(recorder_, grows ? kAllocate : kResetPoints);
    if (std::exchange(picture_, picture) != picture) {
      previous_ = Pyramid(picture);
      current_ = Pyramid(picture);
    }
    seeds_.assign(seeds.begin(), seeds.end());
    samples_.assign(seeds.size(), {});
    allocate();
  }

  void launch(const Frame& frame, int step, int started) final {
    started_ = started;
    std::swap(previous_, current_);
    {
      const ScopedSpan span(recorder_, kBuildPyramid);
      current_.build(frame, pool_);
    }
    if (started > 0) track(step);
  }

  std::span<const TrackSample> samples() const final { return std::span(samples_).first(started_); }

 protected:
  virtual void allocate() {}
  virtual void track(int step) = 0;

  // Sets each started point's sample to next(index), in a span per chunk.
  template <class Next>
  void update_samples(const Activity& activity, int points_per_piece, const Next& next) {
    settings_.for_each_chunk(started_, [&](int first, int count) {
      const ScopedSpan span(recorder_, activity);
      pool_.for_ranges(count, points_per_piece, [&](int begin, int end) {
        for (int i = first + begin; i < first + end; ++i) samples_[i] = next(i);
      });
    });
  }

  TrackSettings settings_;
  ThreadPool& pool_;
  Recorder& recorder_;
  Size picture_;
  Pyramid previous_;
  Pyramid current_;
  std::vector<TrackSeed> seeds_;
  std::vector<TrackSample> samples_;
  int started_ = 0;
};

class FastCpuTracker final : public CpuTracker {
 public:
  using CpuTracker::CpuTracker;

  bool uses_color() const override { return false; }

 private:
  void track(int step) override {
    constexpr int kPointsPerPiece = 8;
    update_samples(kTrackFast, kPointsPerPiece, [&](int i) {
      const TrackSeed& seed = seeds_[i];
      return seed.first_step == step ? TrackSample{seed.x, seed.y, 1, 1} : advance(samples_[i]);
    });
  }

  TrackSample advance(const TrackSample& last) const {
    const portable::Point start{last.x, last.y};
    if (!portable::inside_picture(start, picture_.width, picture_.height)) return last;
    const portable::LkMatch match = lk_follow(previous_, current_, start, start);
    // A lost point drifts with whatever covers it, and has nothing left to check.
    float confidence = 0;
    if (last.visible) {
      const portable::Point returned =
          lk_follow(current_, previous_, match.position, match.position).position;
      confidence = portable::lk_confidence(start, match, returned, picture_.width, picture_.height);
    }
    return {match.position.x, match.position.y, confidence, confidence > 0};
  }
};

class RobustCpuTracker : public CpuTracker {
 public:
  using CpuTracker::CpuTracker;

  bool uses_color() const override { return true; }

 protected:
  // Aligned, so that no vector straddles two cache lines.
  struct alignas(64) PointState : portable::PointState {};
  struct alignas(64) Supports : portable::Supports {};

  void allocate() override {
    const double needed = static_cast<double>(seeds_.size()) * sizeof(PointState);
    if (needed > usable_memory_bytes() / 2) {
      throw Error(
          fmt::format("The robust method needs {:.1f} GB for {} points, over half of the usable memory. "
                      "Track fewer points, or use the fast method.",
                      needed / 1e9, seeds_.size()));
    }
    layout_ = portable::layout_for(picture_.width, picture_.height);
    points_.resize(seeds_.size());
  }

  void track(int step) override {
    constexpr int kPointsPerPiece = 2;
    Supports& supports = supports_[step % 2];
    const int history = step - seeds_.front().first_step;
    if (history > 0) follow_supports(history > 1 ? &supports_[(step - 1) % 2] : nullptr, supports);
    update_samples(kTrackRobust, kPointsPerPiece, [&](int i) {
      const portable::Point seed{seeds_[i].x, seeds_[i].y};
      return std::bit_cast<TrackSample>(track_robust_point(previous_, current_, layout_, supports,
                                                           seeds_[i].first_step == step ? &seed : nullptr,
                                                           points_[i]));
    });
  }

  portable::Layout layout_{};
  std::vector<PointState> points_;

 private:
  void follow_supports(const Supports* earlier, Supports& supports) {
    {
      const ScopedSpan span(recorder_, kFollowSupports);
      pool_.for_ranges(layout_.supports, portable::kWidestLanes, [&](int begin, int end) {
        for (int i = begin; i < end; ++i) follow_support(previous_, current_, layout_, earlier, i, supports);
      });
    }
    const ScopedSpan span(recorder_, kFitLayers);
    fit_layers(layout_, supports);
  }

  std::array<Supports, 2> supports_{};
};

class FeatureCpuTracker final : public RobustCpuTracker {
 public:
  using RobustCpuTracker::RobustCpuTracker;

  void use_features(const FeatureMap& map) override { map_ = &map; }

 private:
  static constexpr int kPointsPerPiece = portable::kQueriesAtOnce;

  float* query(int point) { return &queries_[static_cast<std::size_t>(point) * map_->grid().channels]; }
  float* volume(int point) { return &volumes_[static_cast<std::size_t>(point) * cell_count(map_->grid())]; }

  void track(int step) override {
    RobustCpuTracker::track(step);
    const auto placed =
        static_cast<int>(std::ranges::lower_bound(seeds_, step, {}, &TrackSeed::first_step) - seeds_.begin());
    if (started_ > placed) describe_queries(placed);
    settings_.for_each_chunk(placed, [&](int first, int count) {
      {
        const ScopedSpan span(recorder_, kCostVolume);
        pool_.for_ranges(divide_up(count, kPointsPerPiece), 1, [&](int begin, int end) {
          for (int i = begin * kPointsPerPiece; i < end * kPointsPerPiece; i += kPointsPerPiece)
            fill_cost_volumes(*map_, query(first + i), std::min(kPointsPerPiece, count - i),
                              volume(first + i));
        });
      }
      const ScopedSpan span(recorder_, kSoftArgmax);
      pool_.for_ranges(count, 8 * kPointsPerPiece, [&](int begin, int end) {
        for (int i = first + begin; i < first + end; ++i)
          match_features(layout_, map_->grid(), volume(i), points_[i], samples_[i]);
      });
    });
  }

  void describe_queries(int first) {
    if (queries_.size() < seeds_.size() * map_->grid().channels) {
      const ScopedSpan span(recorder_, kAllocate);
      queries_.resize(seeds_.size() * map_->grid().channels);
      volumes_.resize(seeds_.size() * cell_count(map_->grid()));
    }
    const ScopedSpan span(recorder_, kDescribeQueries);
    for (int i = first; i < started_; ++i)
      describe_query(*map_, layout_, {seeds_[i].x, seeds_[i].y}, query(i));
  }

  const FeatureMap* map_ = nullptr;
  std::vector<float> queries_;
  std::vector<float> volumes_;
};

}  // namespace

std::unique_ptr<PointTracker> make_cpu_tracker(const TrackSettings& settings, ThreadPool& pool,
                                               Recorder& recorder) {
  if (settings.method == TrackMethod::fast) return std::make_unique<FastCpuTracker>(settings, pool, recorder);
  if (settings.method == TrackMethod::features)
    return std::make_unique<FeatureCpuTracker>(settings, pool, recorder);
  return std::make_unique<RobustCpuTracker>(settings, pool, recorder);
}

void add_cpu_track_methods(MethodRegistry& methods) {
  methods.add<PointTracker, CpuContext>("fast", make_cpu_tracker);
  methods.add<PointTracker, CpuContext>("robust", make_cpu_tracker);
  methods.add<PointTracker, CpuContext>("features", make_cpu_tracker);
}

}  // namespace phaselens
