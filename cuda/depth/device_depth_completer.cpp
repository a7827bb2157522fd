#include "cuda/depth/device_depth_completer.h"

#include <algorithm>

#include "core/ops/depth/compute/depth_completer.h"
#include "core/ops/depth/compute/depth_plan.h"
#include "cuda/depth/depth_fill_module.h"
#include "cuda/depth/depth_guided_module.h"
#include "cuda/depth/depth_layout.h"
#include "cuda/depth/depth_spread_columns_module.h"
#include "cuda/depth/depth_spread_rows_module.h"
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
const Activity kPack{Phase::host, "depth", "pack samples"};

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

  void launch(const Frame& frame, SparseDepth sparse) final {
    if (sparse.metres.size() != size_) resize(sparse.metres.size());
    sizes_.launching() = size_;
    const PackedSamples& samples = sparse.packed ? *sparse.packed : pack(sparse.metres);
    upload(samples);
    complete(frame, samples);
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
  // From samples_ to depth_ and confidence_.
  virtual void complete(const Frame& frame, const PackedSamples& samples) = 0;
  virtual void reserve_own(std::size_t /*area*/) {}

  template <class... Arguments>
  void load(Kernel<Arguments...>& kernel, const KernelModule& module, std::string_view name) {
    device_.load(kernel, module, name, kDepthThreads, kStage);
  }

  // The bytes in so many floats for each pixel.
  std::size_t planes(int count) const { return count * size_.area() * sizeof(float); }

  void shrink(int level) {
    device_.launch(shrink_,
                   blocks_for(level_area(levels_[level + 1]))
                       .moving(bytes_of(levels_[level]) + bytes_of(levels_[level + 1])),
                   inverse_.device(), levels_[level]);
  }

  // In every level but the picture's own, starting from the one above that.
  void fill_holes() {
    int level = 1;
    // Even a small picture takes one step in launches of its own, so that a small self-test runs them.
    if (levels_.size() > 2) shrink(level++);
    while (level_area(levels_[level]) > portable::kSmallLevelArea) shrink(level++);
    device_.launch(fill_small_levels_, Blocks().moving(2 * bytes_of(levels_[level])), inverse_.device(),
                   gaps_.device(), levels_[level], static_cast<int>(levels_.size()) - 1 - level);
    while (--level > 0)
      device_.launch(grow_, blocks_for(level_area(levels_[level])).moving(2 * bytes_of(levels_[level])),
                     inverse_.device(), gaps_.device(), levels_[level]);
  }

  const DepthJob job_;
  TimedDevice& device_;
  Size size_;
  std::vector<FillLevel> levels_;
  Buffer samples_;
  Buffer inverse_;
  Buffer gaps_;
  Buffer depth_;
  Buffer confidence_;

 private:
  void download(PerStep<Buffer>& to, const Buffer& plane, Label name) {
    device_.download(reserve(device_, to, planes(1)), plane, planes(1), kStage, name);
  }

  const PackedSamples& pack(const Image<float>& sparse) {
    const ScopedSpan span(device_.recorder(), kPack);
    return packed_here_ = pack_samples(sparse);
  }

  // Room is kept for a dense map, so that a frame with more samples than the last allocates nothing.
  std::size_t most_sample_bytes() const {
    return planes(1) +
           portable::sample_word_count(level_area(levels_.front())) * sizeof(portable::SampleWord);
  }

  void upload(const PackedSamples& samples) {
    const Buffer& staged = reserve(device_, staged_, most_sample_bytes());
    {
      ScopedSpan span(device_.recorder(), kStageSparse);
      span.set_bytes(samples.bytes());
      const auto words = std::ranges::copy(samples.words, staged.host<portable::SampleWord>());
      std::ranges::copy(samples.metres, reinterpret_cast<float*>(words.out));
    }
    device_.upload(samples_, staged, samples.bytes(), kStage, kUploadSparse);
  }

  void resize(Size size) {
    size_ = size;
    levels_ = fill_levels(size);
    const std::size_t bytes = size.area() * sizeof(float);
    for (Buffer* plane : {&depth_, &confidence_}) device_.reserve(*plane, bytes);
    for (Buffer* pyramid : {&inverse_, &gaps_}) device_.reserve(*pyramid, pyramid_size(size) * sizeof(float));
    device_.reserve(samples_, most_sample_bytes());
    reserve_own(size.area());
  }

  Kernel<Memory, FillLevel> shrink_;
  Kernel<Memory, Memory, FillLevel, int> fill_small_levels_;
  Kernel<Memory, Memory, FillLevel> grow_;
  PackedSamples packed_here_;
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
  void complete(const Frame& /*frame*/, const PackedSamples& samples) override {
    const Blocks tiles{divide_up(size_.width, portable::kDepthTileWidth),
                       divide_up(size_.height, portable::kDepthTileHeight)};
    device_.launch(close_, tiles.moving(samples.bytes() + planes(1)), samples_.device(), inverse_.device(),
                   size_.width, size_.height);
    shrink(0);
    fill_holes();
    device_.launch(blur_, tiles.moving(samples.bytes() + planes(2 + job_.reads_confidence)),
                   samples_.device(), inverse_.device(), gaps_.device(), depth_.device(),
                   confidence_.device(), levels_.front(), job_.reads_confidence);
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
    load(first_rows_, depth_spread_rows_module(), "depth_spread_first_rows");
    load(columns_, depth_spread_columns_module(), "depth_spread_columns");
    load(last_rows_, depth_spread_rows_module(), "depth_spread_last_rows");
    load(propagate_, depth_guided_module(), "depth_propagate");
  }

 private:
  void reserve_own(std::size_t area) override {
    for (Buffer* plane : {&guide_, &sample_pixels_, &doubt_, &freedom_, &next_depth_})
      device_.reserve(*plane, area * sizeof(float));
    device_.reserve(cells_, area * sizeof(portable::DepthSample));
    device_.reserve(fits_, area * sizeof(portable::SampleFit));
    const std::size_t padded = sizeof(float) * portable::padded_width(size_.width) * size_.height;
    device_.reserve(sums_, portable::kSumPlanes * padded);
    device_.reserve(column_links_, portable::kSpreadRounds * padded);
  }

  void complete(const Frame& frame, const PackedSamples& samples) override {
    const DepthPlan plan = plan_completion(size_, samples.spacing, job_.edge_weight);
    fit_planes(frame, samples, plan);
    fill_holes();
    spread_planes(samples, plan);
    propagate(plan);
  }

  void fit_planes(const Frame& frame, const PackedSamples& samples, const DepthPlan& plan) {
    const int count = static_cast<int>(samples.metres.size());
    const int cells = plan.cells_across * plan.cells_down;
    const std::size_t listed = samples.bytes() + count * sizeof(int);
    const std::size_t cell_bytes = cells * sizeof(portable::DepthSample);
    device_.launch(
        prepare_,
        blocks_for(plan.width * plan.height)
            .moving(frames_.current().bytes_with_color() + listed + planes(1) + bytes_of(levels_[1])),
        frames_.current().planes, samples_.device(), guide_.device(), sample_pixels_.device(),
        inverse_.device(), plan, frame.chroma_shift_x, frame.chroma_shift_y);
    device_.launch(pick_cells_, blocks_for(cells).moving(listed + cell_bytes), samples_.device(),
                   sample_pixels_.device(), guide_.device(), cells_.device(), plan);
    device_.launch(
        fit_planes_,
        blocks_for(count).moving(cell_bytes + count * (3 * sizeof(int) + sizeof(portable::SampleFit))),
        samples_.device(), sample_pixels_.device(), guide_.device(), cells_.device(), fits_.device(), plan,
        count);
  }

  void spread_planes(const PackedSamples& samples, const DepthPlan& plan) {
    using portable::kSpreadRounds;
    using portable::kSumPlanes;
    const Blocks rows{plan.height};
    // Both kernels along rows read the samples, their fits, the guide and the gaps.
    const std::size_t read = samples.bytes() + samples.metres.size() * sizeof(portable::SampleFit) +
                             planes(1) + bytes_of(levels_[1]);
    device_.launch(first_rows_,
                   rows.moving(read + bytes_of(levels_[1]) + planes(kSumPlanes) + planes(kSpreadRounds)),
                   samples_.device(), fits_.device(), guide_.device(), gaps_.device(), inverse_.device(),
                   sums_.device(), column_links_.device(), plan);
    const int columns = portable::strip_columns(plan.height);
    device_.launch(
        columns_,
        Blocks{kSumPlanes * divide_up(plan.width, columns)}.moving(planes(2 * kSumPlanes + kSpreadRounds)),
        sums_.device(), column_links_.device(), plan.width, plan.height, columns);
    device_.launch(last_rows_, rows.moving(read + planes(kSumPlanes + 3 + job_.reads_confidence)),
                   samples_.device(), fits_.device(), guide_.device(), gaps_.device(), sums_.device(),
                   depth_.device(), doubt_.device(), freedom_.device(), confidence_.device(), plan,
                   job_.reads_confidence);
  }

  void propagate(const DepthPlan& plan) {
    const Blocks pixels = blocks_for(plan.width * plan.height);
    for (int step = 0; step < job_.propagation_steps; ++step) {
      device_.launch(propagate_, pixels.moving(planes(5)), guide_.device(), doubt_.device(),
                     freedom_.device(), depth_.device(), next_depth_.device(), plan,
                     dilation_for(step, plan));
      std::swap(depth_, next_depth_);
    }
  }

  const DeviceFrames& frames_;
  Kernel<Memory, Memory, Memory, Memory, Memory, DepthPlan, int, int> prepare_;
  Kernel<Memory, Memory, Memory, Memory, DepthPlan> pick_cells_;
  Kernel<Memory, Memory, Memory, Memory, Memory, DepthPlan, int> fit_planes_;
  Kernel<Memory, Memory, Memory, Memory, Memory, Memory, Memory, DepthPlan> first_rows_;
  Kernel<Memory, Memory, int, int, int> columns_;
  Kernel<Memory, Memory, Memory, Memory, Memory, Memory, Memory, Memory, Memory, DepthPlan, int> last_rows_;
  Kernel<Memory, Memory, Memory, Memory, Memory, DepthPlan, int> propagate_;
  Buffer guide_;
  Buffer sample_pixels_;
  Buffer cells_;
  Buffer fits_;
  Buffer sums_;
  Buffer column_links_;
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
