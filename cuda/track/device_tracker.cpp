#include "cuda/track/device_tracker.h"

#include <algorithm>

#include "core/ops/track/compute/point_tracker.h"
#include "core/ops/track/compute/robust/state.h"
#include "core/ops/track/compute/track_settings.h"
#include "cuda/runtime/device_frames.h"
#include "cuda/runtime/per_step.h"
#include "cuda/track/device_feature_matcher.h"
#include "cuda/track/device_pyramids.h"
#include "cuda/track/track_fast_module.h"
#include "cuda/track/track_robust_module.h"

namespace phaselens {
namespace {

const Label kStage = "track";
const Label kUploadSeeds = "upload queries";
const Label kDownloadSamples = "download tracks";

static_assert(sizeof(TrackSample) == sizeof(portable::Sample) && sizeof(TrackSeed) == sizeof(portable::Seed),
              "the kernels share these layouts");
static_assert(sizeof(portable::PointState) % 64 == 0, "patches start on a cache line");

// What both methods keep. Points stay on the device from step to step; the host only reads their samples.
class DeviceTracker : public PointTracker {
 public:
  DeviceTracker(const TrackSettings& settings, TimedDevice& device, const DeviceFrames& frames)
      : settings_(settings), device_(device), frames_(frames), results_(device), result_counts_(device) {}

  void begin_pass(Size picture, std::span<const TrackSeed> seeds) final {
    pyramids_.emplace(device_, picture);
    device_.reserve(staged_seeds_, seeds.size_bytes(), MemoryKind::pinned);
    device_.reserve(seeds_, seeds.size_bytes());
    device_.reserve(samples_, seeds.size() * sizeof(TrackSample));
    for (Buffer& result : results_.all())
      device_.reserve(result, seeds.size() * sizeof(TrackSample), MemoryKind::pinned);
    std::ranges::copy(seeds, staged_seeds_.host<TrackSeed>());
    device_.upload(seeds_, staged_seeds_, seeds.size_bytes(), kStage, kUploadSeeds);
    allocate(picture, seeds);
  }

  void launch(const Frame& frame, int step, int started) final {
    started_ = result_counts_.launching() = started;
    pyramids_->advance(frames_.current());
    if (started == 0) return;
    track(frame, step);
    device_.download(results_.launching(), samples_, started * sizeof(TrackSample), kStage, kDownloadSamples);
  }

  std::span<const TrackSample> samples() const final {
    return {results_.finished().host<TrackSample>(), static_cast<std::size_t>(result_counts_.finished())};
  }

 protected:
  virtual void allocate(Size /*picture*/, std::span<const TrackSeed> /*seeds*/) {}
  virtual void track(const Frame& frame, int step) = 0;

  TrackSettings settings_;
  TimedDevice& device_;
  const DeviceFrames& frames_;
  std::optional<DevicePyramids> pyramids_;
  Buffer staged_seeds_;
  Buffer seeds_;
  Buffer samples_;
  PerStep<Buffer> results_;
  PerStep<int> result_counts_;
  int started_ = 0;
};

class FastDeviceTracker final : public DeviceTracker {
 public:
  FastDeviceTracker(const TrackSettings& settings, TimedDevice& device, const DeviceFrames& frames)
      : DeviceTracker(settings, device, frames) {
    settings_.compiles_per_count = settings.compiles_per_count && device.info().id.starts_with("opencl");
    if (!settings_.compiles_per_count) load(track_fast_module());
  }

  bool uses_color() const override { return false; }

 private:
  void load(const KernelModule& module) {
    device_.load(track_, module, "track_fast", portable::kLkThreads, kStage);
  }

  void load_for_count(int points) {
    const std::string count = std::to_string(points);
    load({"track_fast_" + count,
          "#define POINT_COUNT " + count + '\n' + std::string(track_fast_module().source),
          {}});
    loaded_count_ = points;
  }

  void track(const Frame& frame, int step) override {
    if (settings_.compiles_per_count && loaded_count_ != started_) load_for_count(started_);
    settings_.for_each_chunk(started_, [&](int first, int count) {
      device_.launch(track_, {count}, frames_.previous().planes, pyramids_->previous().device(),
                     frames_.current().planes, pyramids_->current().device(), frame.y.width, frame.y.height,
                     seeds_.device(), samples_.device(), first, step);
    });
  }

  Kernel<DeviceMemory, DeviceMemory, DeviceMemory, DeviceMemory, int, int, DeviceMemory, DeviceMemory, int,
         int>
      track_;
  int loaded_count_ = 0;
};

class RobustDeviceTracker final : public DeviceTracker {
 public:
  RobustDeviceTracker(const TrackSettings& settings, TimedDevice& device, const DeviceFrames& frames)
      : DeviceTracker(settings, device, frames) {
    const auto load = [&](auto& kernel, std::string_view name) {
      device.load(kernel, track_robust_module(), name, portable::kTeamThreads, kStage);
    };
    load(follow_supports_, "follow_supports");
    load(fit_layers_, "fit_layers");
    load(place_, "place_points");
    load(forecast_, "forecast_points");
    load(flow_, "flow_points");
    load(search_, "search_for_points");
    load(test_, "test_candidates");
    load(settle_, "settle_points");
    if (settings.method == TrackMethod::features) features_.emplace(settings, device);
  }

  void use_features(const FeatureMap& map) override { features_->upload(map); }

  bool uses_color() const override { return true; }

 private:
  void allocate(Size picture, std::span<const TrackSeed> seeds) override {
    layout_ = portable::layout_for(picture.width, picture.height);
    earliest_step_ = seeds.empty() ? 0 : seeds.front().first_step;
    placed_ = 0;
    count_ = static_cast<int>(seeds.size());
    device_.reserve(points_, seeds.size() * sizeof(portable::PointState));
    device_.reserve(supports_, sizeof(portable::Supports));
    device_.reserve(earlier_supports_, sizeof(portable::Supports));
  }

  void track(const Frame& frame, int step) override {
    const portable::FrameShape shape{layout_, frame.y.width, frame.y.height, frame.chroma_shift_x,
                                     frame.chroma_shift_y};
    const auto launch = [&](const auto& kernel, Blocks blocks, int first, const auto&... rest) {
      device_.launch(kernel, blocks, frames_.current().planes, pyramids_->current().device(), shape,
                     points_.device(), first, rest...);
    };
    if (placed_ > 0) follow_supports(frame.size(), step - earliest_step_ > 1);
    settings_.for_each_chunk(placed_, [&](int first, int count) {
      using portable::kAttempts;
      device_.launch(forecast_, {count}, supports_.device(), layout_, points_.device(), first);
      launch(test_, {count}, first, portable::kOwnMotion);
      launch(flow_, {count}, first, frames_.previous().planes, pyramids_->previous().device(),
             previous_shape_);
      launch(search_, {count, kAttempts - portable::kNearSearch}, first);
      launch(test_, {count, kAttempts - portable::kRivalMotion}, first, portable::kRivalMotion);
      launch(settle_, {count}, first, samples_.device());
    });
    if (started_ > placed_) launch(place_, {started_ - placed_}, placed_, seeds_.device(), samples_.device());
    if (features_)
      features_->match(
          {layout_, seeds_.device(), points_.device(), samples_.device(), placed_, started_, count_});
    placed_ = started_;
    previous_shape_ = shape;
  }

  void follow_supports(Size picture, bool has_earlier) {
    std::swap(supports_, earlier_supports_);
    device_.launch(follow_supports_, {layout_.supports}, frames_.previous().planes,
                   pyramids_->previous().device(), frames_.current().planes, pyramids_->current().device(),
                   picture.width, picture.height, earlier_supports_.device(), has_earlier, supports_.device(),
                   layout_);
    device_.launch(fit_layers_, {portable::kLayers}, supports_.device(), layout_);
  }

  template <class... Rest>
  using PointKernel = Kernel<DeviceMemory, DeviceMemory, portable::FrameShape, DeviceMemory, int, Rest...>;

  Kernel<DeviceMemory, DeviceMemory, DeviceMemory, DeviceMemory, int, int, DeviceMemory, int, DeviceMemory,
         portable::Layout>
      follow_supports_;
  Kernel<DeviceMemory, portable::Layout> fit_layers_;
  PointKernel<DeviceMemory, DeviceMemory> place_;
  Kernel<DeviceMemory, portable::Layout, DeviceMemory, int> forecast_;
  PointKernel<DeviceMemory, DeviceMemory, portable::FrameShape> flow_;
  PointKernel<> search_;
  PointKernel<int> test_;
  PointKernel<DeviceMemory> settle_;
  portable::Layout layout_{};
  // Pictures in a folder need not subsample their chroma alike.
  portable::FrameShape previous_shape_{};
  int earliest_step_ = 0;
  int placed_ = 0;
  int count_ = 0;
  std::optional<DeviceFeatureMatcher> features_;
  Buffer points_;
  Buffer supports_;
  Buffer earlier_supports_;
};

std::unique_ptr<PointTracker> make_device_tracker(const TrackSettings& settings, TimedDevice& device,
                                                  const DeviceFrames& frames) {
  if (settings.method == TrackMethod::fast)
    return std::make_unique<FastDeviceTracker>(settings, device, frames);
  return std::make_unique<RobustDeviceTracker>(settings, device, frames);
}

}  // namespace

void add_device_track_methods(MethodRegistry& methods) {
  methods.add<PointTracker, DeviceContext>("fast", make_device_tracker);
  methods.add<PointTracker, DeviceContext>("robust", make_device_tracker);
  methods.add<PointTracker, DeviceContext>("features", make_device_tracker);
}

}  // namespace phaselens
