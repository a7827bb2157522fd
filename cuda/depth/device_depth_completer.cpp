#include "cuda/depth/device_depth_completer.h"

#include <algorithm>

#include "core/ops/depth/compute/depth_completer.h"
#include "core/ops/depth/compute/depth_plan.h"
#include "cuda/depth/depth_fill_module.h"
#include "cuda/depth/depth_guided_module.h"
#include "cuda/depth/depth_layout.h"
#include "cuda/runtime/device_frames.h"
#include "cuda/runtime/per_step.h"

namespace phaselens {
namespace {

using portable::kDepthThreads;
using portable::level_area;
using Memory = DeviceMemory;

const Label kStage = "depth";
const Label kUploadSparse = "upload sparse depth";
const Label kDownloadDepth = "download depth";
const Label kDownloadConfidence = "download confidence";
const Activity kStageSparse{Phase::host, "depth", "stage sparse depth"};
const Activity kSurvey{Phase::host, "depth", "survey samples"};

Blocks blocks_for(int items) { return {divide_up(items, kDepthThreads)}; }

std::size_t bytes_of(const FillLevel& level) { return level_area(level) * sizeof(float); }

// What both methods share: the copies, and filling holes.
class DeviceCompleter : public DepthCompleter {
 public:
  DeviceCompleter(const DepthJob& job, TimedDevice& device)
      : job_(job),
        device_(device),
        staged_(device),
        depth_read_(device),
        confidence_read_(device),
        sizes_(device) {
    load(shrink_, depth_fill_module(), "depth_shrink");
    load(fill_small_levels_, depth_fill_module(), "depth_fill_small_levels");
    load(grow_, depth_fill_module(), "depth_grow");
  }

  void launch(const Frame& frame, const Image<float>& sparse) final {
    if (sparse.size() != size_) resize(sparse.size());
    sizes_.launching() = size_;
    const std::size_t bytes = planes(1);
    const Buffer& staged = reserve(device_, staged_, bytes);
    {
      ScopedSpan span(device_.recorder(), kStageSparse);
      span.set_bytes(bytes);
      std::ranges::copy(sparse.pixels(), staged.host<float>());
    }
    device_.upload(sparse_, staged, bytes, kStage, kUploadSparse);
    complete(frame, sparse);
    if (job_.reads_depth) download(depth_read_, depth_, kDownloadDepth);
    if (job_.reads_confidence) download(confidence_read_, confidence_, kDownloadConfidence);
  }

  HandedDepth hand_on(Handoff handoff) final {
    if (handoff == Handoff::device) return {.on_device = depth_.device().handle};
    if (!job_.reads_depth) download(depth_read_, depth_, kDownloadDepth);
    device_.synchronize();
    return {depth_read_.launching().host<float>()};
  }

  DenseDepth result() const final {
    const auto [width, height] = sizes_.finished();
    const auto stride = static_cast<std::ptrdiff_t>(width * sizeof(float));
    return {{depth_read_.finished().host<float>(), width, height, stride},
            {confidence_read_.finished().host<float>(), width, height, stride}};
  }

 protected:
  // From sparse_ to depth_ and confidence_.
  virtual void complete(const Frame& frame, const Image<float>& sparse) = 0;
  virtual void reserve_own(std::size_t /*area*/) {}

  template <class... Arguments>
  void load(Kernel<Arguments...>& kernel, const KernelModule& module, std::string_view name) {
    device_.load(kernel, module, name, kDepthThreads, kStage);
  }

  // The bytes in so many floats for each pixel.
  std::size_t planes(int count) const { return count * size_.area() * sizeof(float); }

  void fill_holes(int finest_level) {
    int level = 0;
    do {
      device_.launch(shrink_,
                     blocks_for(level_area(levels_[level + 1]))
                         .moving(bytes_of(levels_[level]) + bytes_of(levels_[level + 1])),
                     inverse_.device(), levels_[level]);
    } while (level_area(levels_[++level]) > portable::kSmallLevelArea);
    device_.launch(fill_small_levels_, Blocks().moving(2 * bytes_of(levels_[level])), inverse_.device(),
                   gaps_.device(), levels_[level], static_cast<int>(levels_.size()) - 1 - level);
    while (--level >= finest_level)
      device_.launch(grow_, blocks_for(level_area(levels_[level])).moving(2 * bytes_of(levels_[level])),
                     inverse_.device(), gaps_.device(), levels_[level]);
  }

  const DepthJob job_;
  TimedDevice& device_;
  Size size_;
  std::vector<FillLevel> levels_;
  Buffer sparse_;
  Buffer inverse_;
  Buffer gaps_;
  Buffer depth_;
  Buffer confidence_;

 private:
  void download(PerStep<Buffer>& to, const Buffer& plane, Label name) {
    device_.download(reserve(device_, to, planes(1)), plane, planes(1), kStage, name);
  }

  void resize(Size size) {
    size_ = size;
    levels_ = fill_levels(size);
    const std::size_t bytes = size.area() * sizeof(float);
    for (Buffer* plane : {&sparse_, &depth_, &confidence_}) device_.reserve(*plane, bytes);
    for (Buffer* pyramid : {&inverse_, &gaps_}) device_.reserve(*pyramid, pyramid_size(size) * sizeof(float));
    reserve_own(size.area());
  }

  Kernel<Memory, FillLevel> shrink_;
  Kernel<Memory, Memory, FillLevel, int> fill_small_levels_;
  Kernel<Memory, Memory, FillLevel> grow_;
  PerStep<Buffer> staged_;
  PerStep<Buffer> depth_read_;
  PerStep<Buffer> confidence_read_;
  PerStep<Size> sizes_;
};

class FastCompleter final : public DeviceCompleter {
 public:
  FastCompleter(const DepthJob& job, TimedDevice& device) : DeviceCompleter(job, device) {
    load(close_, depth_fill_module(), "depth_close");
    load(blur_, depth_fill_module(), "depth_blur");
  }

 private:
  void complete(const Frame& /*frame*/, const Image<float>& /*sparse*/) override {
    const Blocks tiles{divide_up(size_.width, portable::kDepthTileWidth),
                       divide_up(size_.height, portable::kDepthTileHeight)};
    device_.launch(close_, tiles.moving(planes(2)), sparse_.device(), inverse_.device(), size_.width,
                   size_.height);
    fill_holes(1);
    device_.launch(blur_, tiles.moving(planes(3 + job_.reads_confidence)), sparse_.device(),
                   inverse_.device(), gaps_.device(), depth_.device(), confidence_.device(), levels_.front(),
                   job_.reads_confidence);
  }

  Kernel<Memory, Memory, int, int> close_;
  Kernel<Memory, Memory, Memory, Memory, Memory, FillLevel, int> blur_;
};

class GuidedCompleter final : public DeviceCompleter {
 public:
  GuidedCompleter(const DepthJob& job, TimedDevice& device, const DeviceFrames& frames)
      : DeviceCompleter(job, device), frames_(frames) {
    load(prepare_, depth_guided_module(), "depth_prepare");
    load(pick_cells_, depth_guided_module(), "depth_pick_cells");
    load(fit_planes_, depth_guided_module(), "depth_fit_planes");
    load(link_, depth_guided_module(), "depth_link");
    load(spread_, depth_guided_module(), "depth_spread");
    load(resolve_, depth_guided_module(), "depth_resolve");
    load(propagate_, depth_guided_module(), "depth_propagate");
  }

 private:
  void reserve_own(std::size_t area) override {
    for (Buffer* plane : {&guide_, &anchors_, &doubt_, &freedom_, &next_depth_})
      device_.reserve(*plane, area * sizeof(float));
    device_.reserve(cells_, area * sizeof(portable::DepthSample));
    device_.reserve(sums_, area * sizeof(portable::PlaneSums));
    device_.reserve(links_, area * sizeof(float) * 2 * portable::kSpreadRounds);
  }

  DepthPlan survey(const Image<float>& sparse) {
    const ScopedSpan span(device_.recorder(), kSurvey);
    return plan_completion(sparse, job_.edge_weight);
  }

  void spread(int round, bool is_vertical) {
    const auto [width, height] = size_;
    device_.launch(spread_,
                   Blocks{is_vertical ? width : height}.moving(planes(2 * portable::kSumChannels + 1)),
                   sums_.device(), links_.device(), portable::link_plane(round, is_vertical) * width * height,
                   is_vertical ? height : width, is_vertical ? width : 1, is_vertical ? 1 : width);
  }

  void complete(const Frame& frame, const Image<float>& sparse) override {
    const DepthPlan plan = survey(sparse);
    const Blocks pixels = blocks_for(plan.width * plan.height);
    const int cells = plan.cells_across * plan.cells_down;
    device_.launch(prepare_, pixels.moving(frames_.current().bytes_with_color() + planes(3)),
                   frames_.current().planes, sparse_.device(), guide_.device(), inverse_.device(), plan,
                   frame.chroma_shift_x, frame.chroma_shift_y);
    device_.launch(pick_cells_, blocks_for(cells).moving(planes(1) + cells * sizeof(portable::DepthSample)),
                   inverse_.device(), guide_.device(), cells_.device(), plan);
    fill_holes(0);
    device_.launch(fit_planes_, pixels.moving(planes(portable::kSumChannels + 3)), sparse_.device(),
                   inverse_.device(), guide_.device(), cells_.device(), sums_.device(), anchors_.device(),
                   plan);
    device_.launch(link_, pixels.moving(planes(2 + 2 * portable::kSpreadRounds)), guide_.device(),
                   gaps_.device(), links_.device(), plan);
    spread(0, false);
    spread(0, true);
    spread(1, true);
    spread(1, false);
    device_.launch(resolve_, pixels.moving(planes(portable::kSumChannels + 6)), sums_.device(),
                   anchors_.device(), gaps_.device(), depth_.device(), doubt_.device(), freedom_.device(),
                   confidence_.device(), plan);
    for (int step = 0; step < job_.propagation_steps; ++step) {
      device_.launch(propagate_, pixels.moving(planes(5)), guide_.device(), doubt_.device(),
                     freedom_.device(), depth_.device(), next_depth_.device(), plan,
                     dilation_for(step, plan));
      std::swap(depth_, next_depth_);
    }
  }

  const DeviceFrames& frames_;
  Kernel<Memory, Memory, Memory, Memory, DepthPlan, int, int> prepare_;
  Kernel<Memory, Memory, Memory, DepthPlan> pick_cells_;
  Kernel<Memory, Memory, Memory, Memory, Memory, Memory, DepthPlan> fit_planes_;
  Kernel<Memory, Memory, Memory, DepthPlan> link_;
  Kernel<Memory, Memory, int, int, int, int> spread_;
  Kernel<Memory, Memory, Memory, Memory, Memory, Memory, Memory, DepthPlan> resolve_;
  Kernel<Memory, Memory, Memory, Memory, Memory, DepthPlan, int> propagate_;
  Buffer guide_;
  Buffer cells_;
  Buffer sums_;
  Buffer anchors_;
  Buffer links_;
  Buffer doubt_;
  Buffer freedom_;
  Buffer next_depth_;
};

std::unique_ptr<DepthCompleter> make_device_depth_completer(const DepthJob& job, TimedDevice& device,
                                                            const DeviceFrames& frames) {
  if (job.method == DepthMethod::fast) return std::make_unique<FastCompleter>(job, device);
  return std::make_unique<GuidedCompleter>(job, device, frames);
}

}  // namespace

void add_device_depth_methods(MethodRegistry& methods) {
  methods.add<DepthCompleter, DeviceContext>("fast", make_device_depth_completer);
  methods.add<DepthCompleter, DeviceContext>("guided", make_device_depth_completer);
}

}  // namespace phaselens
